add_library(bench_common OBJECT
  array.c cell.c check.c checksum.c options.c scene.c support.c workload.c
  queries/calls.c queries/inputs.c queries/trial.c
  studies/choose.c studies/generated.c studies/huge.c studies/instance.c studies/keys.c
  studies/many.c studies/meter.c studies/open.c studies/pairs.c studies/poses.c
  studies/study.c studies/terrain.c)
target_link_libraries(bench_common PUBLIC boxwood::static m Threads::Threads)
if(BOXWOOD_HAS_CUDA)
  target_compile_definitions(bench_common PRIVATE BENCH_CUDA)
  target_link_libraries(bench_common PUBLIC CUDA::cudart_static)
endif()

add_executable(boxwood_bench main.c)
target_link_libraries(boxwood_bench PRIVATE bench_common)
add_custom_target(bench_programs)
add_dependencies(bench_programs boxwood_bench)

# A program of its own, so that boxwood_bench also starts on a machine without Embree.
find_package(embree 4 QUIET CONFIG HINTS ${PROJECT_SOURCE_DIR}/.deps/embree)
if(embree_FOUND)
  add_executable(boxwood_bench_embree main.c peers/embree.c peers/embree_query.c)
  target_compile_definitions(boxwood_bench_embree PRIVATE BENCH_EMBREE)
  target_compile_options(boxwood_bench_embree PRIVATE -fno-math-errno)
  target_link_libraries(boxwood_bench_embree PRIVATE bench_common embree)
  # conda-forge's Embree needs the newer libstdc++ beside it, which the run path finds but the
  # linker does not once the system's is on its command line.
  target_link_options(boxwood_bench_embree PRIVATE LINKER:--allow-shlib-undefined)
  add_dependencies(bench_programs boxwood_bench_embree)
endif()
