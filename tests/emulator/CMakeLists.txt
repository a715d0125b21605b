add_library(boxwood_emulator STATIC block.cpp fibre.cpp grid.cpp memory.cpp runtime.cpp
  streams.cpp)
target_include_directories(boxwood_emulator PUBLIC .)
target_link_libraries(boxwood_emulator PUBLIC Threads::Threads)

# The library, with its CUDA sources compiled as C++ for the emulator. Source properties hold in
# this directory only, so the real build is not affected.
set_source_files_properties(${BOXWOOD_CUDA_SOURCES} PROPERTIES LANGUAGE CXX)
add_library(boxwood_emulated STATIC ${BOXWOOD_CUDA_SOURCES})
target_link_libraries(boxwood_emulated PUBLIC boxwood_emulator boxwood_portable)
# The Python package is tested on them too.
set_target_properties(boxwood_emulator boxwood_emulated PROPERTIES POSITION_INDEPENDENT_CODE ON)

# The tests' own kernels, without the library's floating-point flags.
set_source_files_properties(../inline/kernels.cu PROPERTIES LANGUAGE CXX)
add_library(kernels_emulated STATIC ../inline/kernels.cu)
target_include_directories(kernels_emulated PRIVATE ../support ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(kernels_emulated PRIVATE boxwood_emulator)

foreach(target boxwood_emulated kernels_emulated)
  target_compile_definitions(${target} PRIVATE __CUDACC__ __CUDA_ARCH__=900)
  # Kernels read structs as vectors, and carry pragmas that only nvcc knows.
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:SHELL:-include cuda_runtime.h>"
    -fno-strict-aliasing -Wno-unknown-pragmas)
endforeach()
