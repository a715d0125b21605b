add_subdirectory(cli)
add_subdirectory(fuzz)

find_package(Python3 3.11 QUIET COMPONENTS Interpreter)
if(Python3_FOUND)
  add_test(NAME install COMMAND ${Python3_EXECUTABLE} -B -m unittest test_install
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/install)
  set_property(TEST install PROPERTY ENVIRONMENT CMAKE=${CMAKE_COMMAND} BUILD=${PROJECT_BINARY_DIR})
  if(BOXWOOD_HAS_MPI)
    set_property(TEST install APPEND PROPERTY ENVIRONMENT ${BOXWOOD_MPI_ENVIRONMENT}
      MPIEXEC=${MPIEXEC_EXECUTABLE} MPICC=${MPI_C_COMPILER})
  endif()
  if(BOXWOOD_HAS_CUDA)
    set_property(TEST install APPEND PROPERTY ENVIRONMENT CUDAToolkit_ROOT=${CUDAToolkit_BIN_DIR}/..)
  endif()
endif()

find_path(CMOCKA_INCLUDE_DIR cmocka.h)
find_library(CMOCKA_LIBRARY cmocka)
if(NOT CMOCKA_INCLUDE_DIR OR NOT CMOCKA_LIBRARY)
  message(STATUS "cmocka was not found, so the library's tests are skipped")
  return()
endif()

add_executable(boxwood_cgroup_tests cgroup.c ${PROJECT_SOURCE_DIR}/src/cgroup.c)
target_include_directories(boxwood_cgroup_tests PRIVATE ${CMOCKA_INCLUDE_DIR})
target_link_libraries(boxwood_cgroup_tests PRIVATE boxwood_options ${CMOCKA_LIBRARY})
add_test(NAME cgroup COMMAND boxwood_cgroup_tests)

enable_language(CXX)
include(samples.cmake)
add_subdirectory(emulator)

# A user's code, which gets none of the library's floating-point flags.
function(boxwood_user_code name source)
  add_library(${name} STATIC inline/${source})
  target_include_directories(${name} PUBLIC inline PRIVATE support ${PROJECT_SOURCE_DIR}/include)
endfunction()
foreach(way in_c with_fma)
  boxwood_user_code(probes_${way} loop.c)
  target_compile_definitions(probes_${way} PRIVATE PROBE_RUNNER=run_probes_${way})
endforeach()
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  target_compile_options(probes_with_fma PRIVATE -mfma)
endif()
boxwood_user_code(probes_in_cpp loop.cpp)

# Each file of library/ is a group of tests. Those of library/cuda/ need the real toolkit.
file(GLOB group_sources CONFIGURE_DEPENDS library/*.c)
file(GLOB cuda_group_sources CONFIGURE_DEPENDS library/cuda/*.c)
list(TRANSFORM group_sources REPLACE ".*/(.+)\\.c" "\\1" OUTPUT_VARIABLE groups)
list(TRANSFORM cuda_group_sources REPLACE ".*/(.+)\\.c" "\\1" OUTPUT_VARIABLE cuda_groups)
file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
list(FILTER support_sources EXCLUDE REGEX "/gpu(_absent)?\\.c$")
add_library(boxwood_support OBJECT ${support_sources})
target_include_directories(boxwood_support PUBLIC support ${PROJECT_SOURCE_DIR}/include ${CMOCKA_INCLUDE_DIR})
target_link_libraries(boxwood_support PUBLIC probes_in_c probes_with_fma probes_in_cpp
  ${CMOCKA_LIBRARY} Threads::Threads m)
add_library(boxwood_suite OBJECT ${group_sources})
set_source_files_properties(library/samples.c PROPERTIES COMPILE_OPTIONS -Og) # for a short build
set_source_files_properties(library/saved_files.c PROPERTIES
  COMPILE_DEFINITIONS "DATA_DIR=\"${CMAKE_CURRENT_SOURCE_DIR}/data\"")
target_link_libraries(boxwood_suite PUBLIC boxwood_support)

add_executable(boxwood_tests_emulated support/gpu.c)
target_link_libraries(boxwood_tests_emulated PRIVATE
  boxwood_suite boxwood_support kernels_emulated boxwood_emulated)

add_executable(boxwood_tests)
target_link_libraries(boxwood_tests PRIVATE boxwood_suite boxwood_support boxwood::static)
if(BOXWOOD_HAS_CUDA)
  boxwood_user_code(kernels kernels.cu)
  target_sources(boxwood_tests PRIVATE ${cuda_group_sources} support/gpu.c)
  target_link_libraries(boxwood_tests PRIVATE kernels CUDA::cudart_static ${CMAKE_DL_LIBS})
  # NVRTC is loaded when its test runs, and reads the headers from the source tree.
  set_source_files_properties(library/cuda/nvrtc.c PROPERTIES COMPILE_DEFINITIONS
    "SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\";TOOLKIT_LIBRARY_DIR=\"${CUDAToolkit_LIBRARY_DIR}\"")
  add_test(NAME cpu.nvrtc COMMAND boxwood_tests cpu nvrtc/*)
else()
  target_sources(boxwood_tests PRIVATE support/gpu_absent.c)
endif()

if(BOXWOOD_SANITIZER)
  set(cpu_size --small)
endif()
foreach(group IN LISTS groups)
  add_test(NAME cpu.${group} COMMAND boxwood_tests cpu ${cpu_size} ${group}/*)
endforeach()
list(REMOVE_ITEM groups lanes) # the CPU's vector code
foreach(group IN LISTS groups)
  add_test(NAME emulated.${group} COMMAND boxwood_tests_emulated cuda --small ${group}/*)
endforeach()
foreach(group IN LISTS groups cuda_groups)
  add_test(NAME cuda.${group} COMMAND boxwood_tests cuda ${group}/*)
  set_tests_properties(cuda.${group} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()

if(BOXWOOD_HAS_MPI)
  add_subdirectory(mpi)
endif()
