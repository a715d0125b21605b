# A toolchain file: Clang for the CPU alone. BOXWOOD_SANITIZER is asan, with UBSan, or tsan.
set(CMAKE_C_COMPILER clang-22)
set(CMAKE_CXX_COMPILER clang++-22)
set(CMAKE_TRY_COMPILE_PLATFORM_VARIABLES BOXWOOD_SANITIZER)
set(CMAKE_BUILD_TYPE Sanitize CACHE STRING "Build type")
set(BOXWOOD_CUDA OFF CACHE BOOL "Build the CUDA back end if nvcc is found")

set(checks_asan address,undefined)
set(checks_tsan thread)
# Forced inlining would have each check compiled hundreds of times.
set(CMAKE_C_FLAGS_INIT
  "-O1 -gline-tables-only -Dalways_inline= -fsanitize=${checks_${BOXWOOD_SANITIZER}}")
set(CMAKE_CXX_FLAGS_INIT ${CMAKE_C_FLAGS_INIT})
