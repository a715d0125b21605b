add_subdirectory(cli)

find_path(CMOCKA_INCLUDE_DIR cmocka.h)
find_library(CMOCKA_LIBRARY cmocka)
if(NOT CMOCKA_INCLUDE_DIR OR NOT CMOCKA_LIBRARY)
  message(STATUS "cmocka was not found, so the library's tests are skipped")
  return()
endif()

enable_language(CXX)
add_subdirectory(emulator)

set(groups accuracy allocators arrays bounds building compact degenerate devices errors inspection
  many one_answer options points quality rays rebuild refit threads)
list(TRANSFORM groups REPLACE ".+" "library/\\0.c" OUTPUT_VARIABLE group_sources)
add_library(boxwood_suite OBJECT ${group_sources}
  support/array.c support/batch.c support/calls.c support/export.c support/ledger.c
  support/main.c support/mesh.c support/mesh_kinds.c support/random.c support/reference.c
  support/suite.c)
target_include_directories(boxwood_suite PUBLIC support ${PROJECT_SOURCE_DIR}/include ${CMOCKA_INCLUDE_DIR})
target_link_libraries(boxwood_suite PUBLIC ${CMOCKA_LIBRARY} Threads::Threads m)

add_executable(boxwood_tests_emulated support/gpu.c)
target_link_libraries(boxwood_tests_emulated PRIVATE boxwood_suite boxwood_emulated)

add_executable(boxwood_tests)
target_link_libraries(boxwood_tests PRIVATE boxwood_suite boxwood::static)
if(BOXWOOD_HAS_CUDA)
  target_sources(boxwood_tests PRIVATE library/streams.c support/gpu.c)
  target_link_libraries(boxwood_tests PRIVATE CUDA::cudart_static)
else()
  target_sources(boxwood_tests PRIVATE support/gpu_absent.c)
endif()

foreach(group IN LISTS groups)
  add_test(NAME cpu.${group} COMMAND boxwood_tests cpu ${group}/*)
  add_test(NAME emulated.${group} COMMAND boxwood_tests_emulated cuda --small ${group}/*)
endforeach()
foreach(group IN LISTS groups ITEMS streams)
  add_test(NAME cuda.${group} COMMAND boxwood_tests cuda ${group}/*)
  set_tests_properties(cuda.${group} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()
