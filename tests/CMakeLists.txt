add_subdirectory(cli)

find_path(CMOCKA_INCLUDE_DIR cmocka.h)
find_library(CMOCKA_LIBRARY cmocka)
if(NOT CMOCKA_INCLUDE_DIR OR NOT CMOCKA_LIBRARY)
  message(STATUS "cmocka was not found, so the library's tests are skipped")
  return()
endif()

enable_language(CXX)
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

set(groups accuracy allocators arrays bounds boxes building compact degenerate devices errors
  inspection joined leaving many one_answer options overlap pairing points quality rays rebuild refit
  scene_upkeep scenes sensors shapes single threads)
list(TRANSFORM groups REPLACE ".+" "library/\\0.c" OUTPUT_VARIABLE group_sources)
add_library(boxwood_suite OBJECT ${group_sources}
  support/array.c support/batch.c support/calls.c support/export.c support/ledger.c
  support/main.c support/mesh.c support/mesh_kinds.c support/model.c support/model_reference.c
  support/placed_faces.c support/pose.c support/probes.c support/random.c support/reference.c
  support/sensors.c support/suite.c)
target_include_directories(boxwood_suite PUBLIC support ${PROJECT_SOURCE_DIR}/include ${CMOCKA_INCLUDE_DIR})
target_link_libraries(boxwood_suite PUBLIC probes_in_c probes_with_fma probes_in_cpp
  ${CMOCKA_LIBRARY} Threads::Threads m)

add_executable(boxwood_tests_emulated support/gpu.c)
target_link_libraries(boxwood_tests_emulated PRIVATE boxwood_suite kernels_emulated boxwood_emulated)

add_executable(boxwood_tests)
target_link_libraries(boxwood_tests PRIVATE boxwood_suite boxwood::static)
if(BOXWOOD_HAS_CUDA)
  boxwood_user_code(kernels kernels.cu)
  target_sources(boxwood_tests PRIVATE library/nvrtc.c library/streams.c support/gpu.c)
  target_link_libraries(boxwood_tests PRIVATE kernels CUDA::cudart_static ${CMAKE_DL_LIBS})
  # NVRTC is loaded when its test runs, and reads the headers from the source tree.
  set_source_files_properties(library/nvrtc.c PROPERTIES COMPILE_DEFINITIONS
    "SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\";TOOLKIT_LIBRARY_DIR=\"${CUDAToolkit_LIBRARY_DIR}\"")
  add_test(NAME cpu.nvrtc COMMAND boxwood_tests cpu nvrtc/*)
else()
  target_sources(boxwood_tests PRIVATE support/gpu_absent.c)
endif()

foreach(group IN LISTS groups)
  add_test(NAME cpu.${group} COMMAND boxwood_tests cpu ${group}/*)
  add_test(NAME emulated.${group} COMMAND boxwood_tests_emulated cuda --small ${group}/*)
endforeach()
foreach(group IN LISTS groups ITEMS nvrtc streams)
  add_test(NAME cuda.${group} COMMAND boxwood_tests cuda ${group}/*)
  set_tests_properties(cuda.${group} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()
