# Each peer is a program of its own, so that boxwood_bench builds and starts without any.

find_package(embree 4 QUIET CONFIG HINTS ${PROJECT_SOURCE_DIR}/.deps/embree)
if(embree_FOUND)
  add_executable(boxwood_bench_embree embree.c embree_query.c)
  target_compile_options(boxwood_bench_embree PRIVATE -fno-math-errno)
  target_link_libraries(boxwood_bench_embree PRIVATE bench_common embree)
  # conda-forge's Embree needs the newer libstdc++ beside it, which the run path finds but the
  # linker does not once the system's is on its command line.
  target_link_options(boxwood_bench_embree PRIVATE LINKER:--allow-shlib-undefined)
  add_dependencies(bench_programs boxwood_bench_embree)
endif()

# The version that tools/install.sh fetches. The package has Warp's sources, but not cuBQL's.
set(warp ${PROJECT_SOURCE_DIR}/.deps/warp/native-1.21.0)
if(BOXWOOD_HAS_CUDA AND EXISTS ${warp}/mesh.cu)
  enable_language(CXX)
  set(sources bvh.cpp bvh.cu bvh_cubql.cpp bvh_cubql.cu error.cpp mesh.cpp mesh.cu scan.cu)
  list(TRANSFORM sources PREPEND ${warp}/)
  add_library(warp_native OBJECT EXCLUDE_FROM_ALL ${sources})
  set_target_properties(warp_native PROPERTIES COMPILE_WARNING_AS_ERROR OFF)
  # Warp's debug builds check each launch through more of its runtime.
  target_compile_definitions(warp_native PUBLIC WP_ENABLE_CUDA=1 WP_DISABLE_CUBQL NDEBUG)
  target_compile_options(warp_native PRIVATE -w -O3
    $<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-ffunction-sections>
    $<$<COMPILE_LANGUAGE:CXX>:-ffunction-sections>)
  target_include_directories(warp_native SYSTEM PUBLIC ${warp})
  target_link_libraries(warp_native PUBLIC CUDA::cudart_static)

  add_executable(boxwood_bench_warp EXCLUDE_FROM_ALL warp.c warp_calls.cu warp_runtime.cu)
  target_link_libraries(boxwood_bench_warp PRIVATE bench_common warp_native)
  # Drops the entry points that need the rest of the runtime.
  target_link_options(boxwood_bench_warp PRIVATE LINKER:--gc-sections)
  add_dependencies(bench_programs boxwood_bench_warp)
endif()
