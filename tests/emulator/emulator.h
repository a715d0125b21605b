// What the stand-in headers need from the emulator: a launch, and the ways that threads meet.
#ifndef EMULATOR_EMULATOR_H
#define EMULATOR_EMULATOR_H

#include "cuda_runtime_api.h"

#include <cstdint>
#include <functional>

struct dim3 {
    unsigned x, y, z;
    constexpr dim3(unsigned width = 1, unsigned height = 1, unsigned depth = 1) noexcept
        : x(width), y(height), z(depth) {}
};

inline thread_local dim3 threadIdx(0, 0, 0), blockIdx(0, 0, 0), blockDim, gridDim;

namespace emulator {

constexpr int DEVICE_COUNT = 2;
constexpr unsigned MULTIPROCESSOR_COUNT = 3;
constexpr unsigned MAX_BLOCK_SIZE = 1024;
constexpr unsigned WARP_SIZE = 32;
// What undefined values hold: huge as an index and as a float.
constexpr uint64_t POISON = 0xcdcdcdcdcdcdcdcd;

using Kernel = std::function<void()>;

// Runs every thread of the grid to its end.
cudaError_t launch(dim3 grid, dim3 block, bool cooperative, const Kernel &kernel);

enum class Collective { SYNC, SHUFFLE, BALLOT };

// Waits for the lanes of `mask` that are still running. SHUFFLE returns the value of lane `source`,
// and BALLOT the bits of all the values together.
uint64_t meet_warp(Collective collective, unsigned mask, uint64_t value, unsigned source = 0);
// Waits for the block's threads that are still running, and returns their number.
unsigned meet_block();
void meet_grid();
// Lets the block's other threads run first.
void yield();

// Leaves work in a stream until something waits for it.
void put_off(cudaStream_t stream, std::function<void()> work);

// Keeps a failure for cudaGetLastError, and returns it.
cudaError_t fail(cudaError_t error);
// For faults that hang a real GPU or corrupt its memory.
[[noreturn]] __attribute__((format(printf, 1, 2))) void die(const char *format, ...);

} // namespace emulator

#endif
