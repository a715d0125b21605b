function(boxwood_mpi_test name ranks)
  add_test(NAME ${name} COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} ${ARGN})
  set_tests_properties(${name} PROPERTIES
    ENVIRONMENT "${BOXWOOD_MPI_ENVIRONMENT}" PROCESSORS ${ranks} TIMEOUT 600 SKIP_RETURN_CODE 77)
endfunction()

add_library(boxwood_mpi_suite OBJECT answers.c limits.c rounds.c world.c)
target_link_libraries(boxwood_mpi_suite PUBLIC boxwood_support boxwood_mpi_objects)
set(objects $<TARGET_OBJECTS:boxwood_support> $<TARGET_OBJECTS:boxwood_mpi_objects>)

add_executable(boxwood_mpi_tests ${objects})
target_link_libraries(boxwood_mpi_tests PRIVATE boxwood_mpi_suite boxwood::static)
if(BOXWOOD_HAS_CUDA)
  target_sources(boxwood_mpi_tests PRIVATE ../support/gpu.c)
  target_link_libraries(boxwood_mpi_tests PRIVATE kernels CUDA::cudart_static)
else()
  target_sources(boxwood_mpi_tests PRIVATE ../support/gpu_absent.c)
endif()

add_executable(boxwood_mpi_tests_emulated ${objects} ../support/gpu.c)
target_link_libraries(boxwood_mpi_tests_emulated PRIVATE
  boxwood_mpi_suite kernels_emulated boxwood_emulated)

foreach(ranks 1 2 3 4)
  boxwood_mpi_test(mpi.cpu.${ranks} ${ranks} $<TARGET_FILE:boxwood_mpi_tests> cpu)
endforeach()
boxwood_mpi_test(mpi.emulated 2 $<TARGET_FILE:boxwood_mpi_tests_emulated> cuda --small)
boxwood_mpi_test(mpi.cuda 2 $<TARGET_FILE:boxwood_mpi_tests> cuda)

configure_file(${PROJECT_BINARY_DIR}/tests/samples/mpi-c.inc sample.c COPYONLY)
add_executable(boxwood_mpi_sample ${CMAKE_CURRENT_BINARY_DIR}/sample.c)
target_link_libraries(boxwood_mpi_sample PRIVATE boxwood::mpi)
boxwood_mpi_test(mpi.manual 3 $<TARGET_FILE:boxwood_mpi_sample>)
set_tests_properties(mpi.manual PROPERTIES
  PASS_REGULAR_EXPRESSION "^face 5000000002 is at distance 3\n$")

if(Python3_FOUND)
  add_test(NAME mpi.program COMMAND ${Python3_EXECUTABLE} -B -m unittest test_program
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_property(TEST mpi.program PROPERTY ENVIRONMENT ${BOXWOOD_MPI_ENVIRONMENT} CUDA_VISIBLE_DEVICES=
    PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/cli MPIEXEC=${MPIEXEC_EXECUTABLE}
    BOXWOOD=$<TARGET_FILE:boxwood_cli> BOXWOOD_MPI=$<TARGET_FILE:boxwood_mpi_cli>)
endif()
