// Launches. Blocks run in turn on the caller's thread; those of a cooperative launch, which wait
// for each other, get a host thread each.
#include "block.h"

#include <condition_variable>
#include <mutex>
#include <thread>
#include <vector>

namespace emulator {
namespace {

class GridBarrier {
  public:
    void wait() {
        std::unique_lock lock(mutex);
        const unsigned round = round_count;
        if (++waiting_count == gridDim.x) {
            waiting_count = 0;
            round_count++;
            changed.notify_all();
        }
        changed.wait(lock, [&] { return round_count != round || block_ended; });
        if (round_count == round) {
            die("deadlock: block %u waits at a grid barrier for a block that ended", blockIdx.x);
        }
    }

    void end_block() {
        const std::scoped_lock lock(mutex);
        block_ended = true;
        changed.notify_all();
    }

  private:
    std::mutex mutex;
    std::condition_variable changed;
    unsigned waiting_count = 0, round_count = 0;
    bool block_ended = false;
};

thread_local GridBarrier *grid_barrier;

} // namespace

void meet_grid() {
    if (!grid_barrier) {
        die("a grid barrier needs a cooperative launch");
    }
    if (meet_block() != blockDim.x) {
        die("some threads of block %u skip a grid barrier", blockIdx.x);
    }
    if (threadIdx.x == 0) {
        grid_barrier->wait();
    }
    meet_block();
}

cudaError_t launch(dim3 grid, dim3 block, bool cooperative, const Kernel &kernel) {
    if (grid.x == 0 || block.x == 0 || block.x > MAX_BLOCK_SIZE ||
        grid.y * grid.z * block.y * block.z != 1) {
        return fail(cudaErrorInvalidConfiguration);
    }
    if (cooperative && grid.x > MULTIPROCESSOR_COUNT) {
        return fail(cudaErrorCooperativeLaunchTooLarge);
    }
    GridBarrier barrier;
    const auto run = [&](unsigned index) {
        gridDim = grid;
        blockDim = block;
        blockIdx.x = index;
        grid_barrier = cooperative ? &barrier : nullptr;
        run_block(kernel);
        grid_barrier = nullptr;
        barrier.end_block();
    };
    std::vector<std::thread> threads;
    for (unsigned index = 0; index < grid.x; index++) {
        if (cooperative && index + 1 < grid.x) {
            threads.emplace_back(run, index);
        } else {
            run(index);
        }
    }
    for (std::thread &thread : threads) {
        thread.join();
    }
    return cudaSuccess;
}

} // namespace emulator
