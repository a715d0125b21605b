# What every source of the library is compiled with. Answers have the same bits on every device only
# if the compiler fuses no multiplication with an addition by itself.
add_library(boxwood_options INTERFACE)
target_include_directories(boxwood_options INTERFACE
  ${PROJECT_SOURCE_DIR}/include ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(boxwood_options INTERFACE $<$<COMPILE_LANGUAGE:C>:_GNU_SOURCE>)
target_compile_options(boxwood_options INTERFACE
  "$<$<COMPILE_LANGUAGE:C,CXX>:-ffp-contract=off;-fno-math-errno;-fno-trapping-math>"
  "$<$<COMPILE_LANGUAGE:CUDA>:--fmad=false;-lineinfo;-Xcompiler=-Wall,-Wextra>"
  $<$<CONFIG:>:-O3>) # in a project that has chosen no build type

set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_CUDA_VISIBILITY_PRESET hidden)

function(boxwood_objects name)
  add_library(${name} OBJECT ${ARGN})
  target_link_libraries(${name} PRIVATE boxwood_options)
endfunction()

file(GLOB_RECURSE api_sources CONFIGURE_DEPENDS api/*.c)
file(GLOB cpu_sources CONFIGURE_DEPENDS cpu/*.c)
file(GLOB kernel_sources CONFIGURE_DEPENDS cpu/kernels/*.c cpu/lanes/*.c)
file(GLOB_RECURSE cuda_sources CONFIGURE_DEPENDS cuda/*.cu)

boxwood_objects(boxwood_core ${api_sources} ${cpu_sources} cgroup.c system.c)
set(objects $<TARGET_OBJECTS:boxwood_core>)

set(levels baseline)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  list(APPEND levels avx2 avx512)
  set(flags_avx2 -mavx2 -mfma -mbmi -mbmi2 -mlzcnt -mpopcnt)
  set(flags_avx512 ${flags_avx2} -mavx512vl -mavx512dq -mavx512bw -mprefer-vector-width=256)
endif()
foreach(level IN LISTS levels)
  boxwood_objects(boxwood_${level} ${kernel_sources})
  target_compile_definitions(boxwood_${level} PRIVATE BXW_CPU_LEVEL=${level})
  target_compile_options(boxwood_${level} PRIVATE ${flags_${level}} -Wno-psabi)
  list(APPEND objects $<TARGET_OBJECTS:boxwood_${level}>)
endforeach()

# The tests link these two with their emulated GPU.
add_library(boxwood_portable INTERFACE)
target_sources(boxwood_portable INTERFACE ${objects})
target_link_libraries(boxwood_portable INTERFACE boxwood_options Threads::Threads m)
set(BOXWOOD_CUDA_SOURCES ${cuda_sources} PARENT_SCOPE)

set(libraries Threads::Threads)
if(BOXWOOD_HAS_CUDA)
  boxwood_objects(boxwood_cuda ${cuda_sources})
  # No C++ run-time library is needed, so C programs link with their own compiler.
  target_compile_options(boxwood_cuda PRIVATE -Xcompiler=-fno-exceptions,-fno-threadsafe-statics)
  list(APPEND libraries CUDA::cudart_static)
else()
  boxwood_objects(boxwood_cuda cuda/absent.c)
endif()

foreach(kind static shared)
  string(TOUPPER ${kind} type)
  add_library(boxwood_${kind} ${type} ${objects} $<TARGET_OBJECTS:boxwood_cuda>)
  add_library(boxwood::${kind} ALIAS boxwood_${kind})
  set_target_properties(boxwood_${kind} PROPERTIES
    OUTPUT_NAME boxwood EXPORT_NAME ${kind} LINKER_LANGUAGE C)
  target_include_directories(boxwood_${kind} PUBLIC
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_link_libraries(boxwood_${kind} PUBLIC m PRIVATE ${libraries})
endforeach()
set_target_properties(boxwood_shared PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_link_options(boxwood_shared PRIVATE LINKER:--exclude-libs,ALL LINKER:--no-undefined)
