add_library(bench_common OBJECT
  array.c cell.c check.c checksum.c main.c options.c scene.c support.c workload.c
  queries/calls.c queries/inputs.c queries/trial.c
  studies/choose.c studies/generated.c studies/growth.c studies/huge.c studies/instance.c
  studies/keys.c studies/machine.c studies/many.c studies/memory.c studies/meter.c studies/open.c
  studies/pairs.c studies/poses.c studies/sizes.c studies/study.c studies/terrain.c)
target_link_libraries(bench_common PUBLIC boxwood::static m Threads::Threads)
if(BOXWOOD_HAS_CUDA)
  target_sources(bench_common PRIVATE gpu.cu)
  target_compile_definitions(bench_common PUBLIC BENCH_CUDA)
  target_link_libraries(bench_common PUBLIC CUDA::cudart_static)
endif()

add_executable(boxwood_bench peers/none.c)
target_link_libraries(boxwood_bench PRIVATE bench_common)
add_custom_target(bench_programs)
add_dependencies(bench_programs boxwood_bench)
add_subdirectory(peers)

if(BOXWOOD_HAS_MPI)
  add_executable(boxwood_mpi_bench mpi/main.c studies/meter.c support.c)
  target_link_libraries(boxwood_mpi_bench PRIVATE boxwood::mpi Threads::Threads)
endif()
