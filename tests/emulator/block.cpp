// A thread runs until it must wait for another. Threads that a meeting releases run next, so a warp
// gets as far ahead of the others as the barriers allow, which exposes a missing one.
#include "block.h"

#include "fibre.h"

#include <cstdio>
#include <mutex>
#include <vector>

namespace emulator {
namespace {

struct Warp {
    unsigned running, waiting; // masks of lanes
    struct Lane {
        Collective collective;
        unsigned mask, source;
        uint64_t value, result;
    } lanes[WARP_SIZE];
};

// A double-ended queue of thread numbers.
class ReadyQueue {
  public:
    bool empty() const {
        return first == end;
    }
    void push_front(unsigned thread) {
        slots[--first % MAX_BLOCK_SIZE] = thread;
    }
    void push_back(unsigned thread) {
        slots[end++ % MAX_BLOCK_SIZE] = thread;
    }
    unsigned pop_front() {
        return slots[first++ % MAX_BLOCK_SIZE];
    }

  private:
    unsigned slots[MAX_BLOCK_SIZE];
    unsigned first = 0, end = 0;
};

struct Block {
    Fibre host, threads[MAX_BLOCK_SIZE];
    Warp warps[MAX_BLOCK_SIZE / WARP_SIZE];
    ReadyQueue ready;
    const Kernel *kernel;
    unsigned running_count;
    std::vector<unsigned> at_barrier;
    unsigned met_count; // at the latest barrier
};

thread_local Block *block;

unsigned lowest_lane(unsigned mask) {
    return __builtin_ctz(mask);
}

[[noreturn]] void report_deadlock() {
    static const char *const names[] = {"syncwarp", "shuffle", "vote"};
    for (unsigned thread = 0; thread < blockDim.x; thread++) {
        const Warp &warp = block->warps[thread / WARP_SIZE];
        const Warp::Lane &lane = warp.lanes[thread % WARP_SIZE];
        if (warp.waiting >> thread % WARP_SIZE & 1) {
            fprintf(stderr, "thread %u waits in a %s with mask %08x\n", thread,
                    names[static_cast<int>(lane.collective)], lane.mask);
        }
    }
    die("deadlock in block %u: %zu of %u running threads wait at __syncthreads", blockIdx.x,
        block->at_barrier.size(), block->running_count);
}

void run_next(Fibre &current) {
    if (block->running_count == 0) {
        current.switch_to(block->host);
        return;
    }
    if (block->ready.empty()) {
        report_deadlock();
    }
    threadIdx.x = block->ready.pop_front();
    current.switch_to(block->threads[threadIdx.x]);
}

void suspend() {
    run_next(block->threads[threadIdx.x]);
}

// Ends the collective that `waiter` is in, if every running lane of its mask is in the same one.
void release_warp(unsigned warp_index, const Warp::Lane &waiter) {
    Warp &warp = block->warps[warp_index];
    const unsigned members = waiter.mask & warp.running;
    if (members & ~warp.waiting) {
        return;
    }
    uint64_t ballot = 0;
    for (unsigned rest = members; rest; rest &= rest - 1) {
        const Warp::Lane &lane = warp.lanes[lowest_lane(rest)];
        if (lane.mask != waiter.mask || lane.collective != waiter.collective) {
            return;
        }
        ballot |= lane.value;
    }
    warp.waiting &= ~members;
    for (unsigned index = WARP_SIZE; index-- > 0;) {
        if (members >> index & 1) {
            Warp::Lane &lane = warp.lanes[index];
            const uint64_t shuffled =
                members >> lane.source & 1 ? warp.lanes[lane.source].value : POISON;
            lane.result = lane.collective == Collective::SHUFFLE ? shuffled : ballot;
            block->ready.push_front(warp_index * WARP_SIZE + index);
        }
    }
}

// The last to arrive leave first, so neither order of the warps can be relied on.
void release_barrier() {
    if (block->at_barrier.size() == block->running_count) {
        for (const unsigned thread : block->at_barrier) {
            block->ready.push_front(thread);
        }
        block->at_barrier.clear();
        block->met_count = block->running_count;
    }
}

// Not inlined: the next call may be on another host thread, with other thread-local addresses.
__attribute__((noinline)) void run_thread() {
    (*block->kernel)();
    const unsigned warp_index = threadIdx.x / WARP_SIZE;
    Warp &warp = block->warps[warp_index];
    warp.running &= ~(1U << threadIdx.x % WARP_SIZE);
    block->running_count--;
    for (unsigned rest = warp.waiting; rest; rest &= (rest - 1) & warp.waiting) {
        release_warp(warp_index, warp.lanes[lowest_lane(rest)]);
    }
    release_barrier();
    suspend();
}

void run_threads_forever() {
    for (;;) {
        run_thread();
    }
}

// Starting fibres is slow, so blocks are kept for the life of the process.
std::mutex idle_mutex;
std::vector<Block *> idle_blocks;

Block *take_block() {
    const std::scoped_lock lock(idle_mutex);
    if (idle_blocks.empty()) {
        idle_blocks.push_back(new Block());
        for (Fibre &thread : idle_blocks.back()->threads) {
            thread.prepare(run_threads_forever);
        }
    }
    Block *taken = idle_blocks.back();
    idle_blocks.pop_back();
    return taken;
}

} // namespace

void run_block(const Kernel &kernel) {
    block = take_block();
    block->kernel = &kernel;
    block->running_count = blockDim.x;
    for (unsigned thread = 0; thread < blockDim.x; thread++) {
        block->warps[thread / WARP_SIZE].running |= 1U << thread % WARP_SIZE;
        block->ready.push_back(thread);
    }
    run_next(block->host);
    const std::scoped_lock lock(idle_mutex);
    idle_blocks.push_back(block);
}

uint64_t meet_warp(Collective collective, unsigned mask, uint64_t value, unsigned source) {
    const unsigned warp_index = threadIdx.x / WARP_SIZE, index = threadIdx.x % WARP_SIZE;
    if (!(mask >> index & 1)) {
        die("thread %u is not in its own mask %08x", threadIdx.x, mask);
    }
    Warp &warp = block->warps[warp_index];
    Warp::Lane &lane = warp.lanes[index];
    lane = {collective, mask, source, value, 0};
    warp.waiting |= 1U << index;
    release_warp(warp_index, lane);
    suspend();
    return lane.result;
}

unsigned meet_block() {
    block->at_barrier.push_back(threadIdx.x);
    release_barrier();
    suspend();
    return block->met_count;
}

void yield() {
    block->ready.push_back(threadIdx.x);
    suspend();
}

} // namespace emulator
