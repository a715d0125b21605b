# What every source of the library is compiled with. Answers have the same bits on every device only
# if the compiler fuses no multiplication with an addition by itself.
add_library(boxwood_options INTERFACE)
target_include_directories(boxwood_options INTERFACE
  ${PROJECT_SOURCE_DIR}/include ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(boxwood_options INTERFACE $<$<COMPILE_LANGUAGE:C>:_GNU_SOURCE>)
target_compile_options(boxwood_options INTERFACE
  "$<$<COMPILE_LANGUAGE:C,CXX>:-ffp-contract=off;-fno-math-errno;-fno-trapping-math>"
  "$<$<COMPILE_LANGUAGE:CUDA>:--fmad=false;-lineinfo;-Xcompiler=-Wall,-Wextra>")

set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_CUDA_VISIBILITY_PRESET hidden)

function(boxwood_objects name)
  add_library(${name} OBJECT ${ARGN})
  target_link_libraries(${name} PRIVATE boxwood_options)
endfunction()

boxwood_objects(boxwood_core
  api/batch.c api/build.c api/call.c api/context.c api/geometry.c api/inspect.c api/pattern.c
  api/pipeline.c api/plan.c api/points.c api/rays.c api/rebuild.c api/refit.c api/scene.c
  api/scene_build.c api/single.c api/snapshot.c api/tree.c api/views.c
  cpu/backend.c cpu/build.c cpu/pool.c cpu/team.c)
set(objects $<TARGET_OBJECTS:boxwood_core>)

set(levels baseline)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  list(APPEND levels avx2 avx512)
  set(flags_avx2 -mavx2 -mfma -mbmi -mbmi2 -mpopcnt)
  set(flags_avx512 ${flags_avx2} -mavx512vl -mavx512dq -mavx512bw -mprefer-vector-width=256)
endif()
foreach(level IN LISTS levels)
  boxwood_objects(boxwood_${level} cpu/query.c)
  target_compile_definitions(boxwood_${level} PRIVATE BXW_CPU_LEVEL=${level})
  target_compile_options(boxwood_${level} PRIVATE ${flags_${level}})
  list(APPEND objects $<TARGET_OBJECTS:boxwood_${level}>)
endforeach()

# The tests link these two with their emulated GPU.
add_library(boxwood_portable INTERFACE)
target_sources(boxwood_portable INTERFACE ${objects})
target_link_libraries(boxwood_portable INTERFACE boxwood_options Threads::Threads m)
set(cuda_sources any_rays.cu backend.cu build.cu closest.cu flat_rays.cu points.cu rays.cu)
list(TRANSFORM cuda_sources PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/cuda/)
set(BOXWOOD_CUDA_SOURCES ${cuda_sources} PARENT_SCOPE)

set(libraries Threads::Threads m)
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
  set_target_properties(boxwood_${kind} PROPERTIES OUTPUT_NAME boxwood LINKER_LANGUAGE C)
  target_include_directories(boxwood_${kind} PUBLIC ${PROJECT_SOURCE_DIR}/include)
  target_link_libraries(boxwood_${kind} PRIVATE ${libraries})
endforeach()
set_target_properties(boxwood_shared PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_link_options(boxwood_shared PRIVATE LINKER:--exclude-libs,ALL LINKER:--no-undefined)
