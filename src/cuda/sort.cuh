// A stable radix sort of keys and items that runs inside a team. Part of
// team.cuh.
//
// A library sort is a series of launches from the host. Inside a kernel, a small sort saves their
// cost, which is most of its time, and the device can decide by itself to sort again.
#ifndef BOXWOOD_CUDA_SORT_CUH
#define BOXWOOD_CUDA_SORT_CUH

constexpr uint32_t SORT_BITS = 8;
constexpr uint32_t SORT_DIGITS = 1U << SORT_BITS;
constexpr uint32_t SORT_DEPTH = 7; // keys a thread in one tile: as many as shared memory stages

template <uint32_t THREADS> struct sort_shared {
    uint32_t places[SORT_DIGITS]; // where this block's next key of each digit goes
    uint32_t starts[SORT_DIGITS + 1];
    uint16_t warp_counts[THREADS / WARP][SORT_DIGITS];
    uint32_t staged[SORT_DEPTH * THREADS];
};

// One digit of the sort, as one block sees it.
struct sort_pass {
    const bxw_team *team;
    uint32_t *keys, *items, *sorted_keys, *sorted_items;

    uint32_t first, end; // this block's share
    uint32_t shift;
};

TEAM_FUNCTION uint32_t sort_digit(const sort_pass &pass, uint32_t key) {
    return key >> pass.shift & (SORT_DIGITS - 1);
}

// Turns a count for each digit into where each digit starts.
template <uint32_t THREADS> TEAM_FUNCTION void sort_scan_starts(sort_shared<THREADS> &shared) {
    constexpr uint32_t EACH = SORT_DIGITS / WARP;
    __syncthreads();
    if (threadIdx.x < WARP) {
        uint32_t *own = &shared.starts[static_cast<size_t>(threadIdx.x) * EACH];
        uint32_t ends[EACH];
        uint32_t total = 0;
        BXW_UNROLL
        for (uint32_t k = 0; k < EACH; k++) {
            ends[k] = total;
            total += own[k];
        }
        const uint32_t sum = warp_running_sum(total);
        BXW_UNROLL
        for (uint32_t k = 0; k < EACH; k++) {
            own[k] = sum - total + ends[k];
        }
        if (threadIdx.x == WARP - 1) {
            shared.starts[SORT_DIGITS] = sum;
        }
    }
    __syncthreads();
}

template <uint32_t THREADS>
TEAM_FUNCTION void sort_count(const sort_pass &pass, sort_shared<THREADS> &shared) {
    if (threadIdx.x < SORT_DIGITS) {
        shared.places[threadIdx.x] = shared.starts[threadIdx.x] = 0;
    }
    __syncthreads();
    for (uint32_t tile = pass.first + threadIdx.x; tile < pass.end; tile += SORT_DEPTH * THREADS) {
        uint32_t keys[SORT_DEPTH];
        BXW_UNROLL
        for (uint32_t k = 0; k < SORT_DEPTH; k++) {
            keys[k] = tile + (k * THREADS) < pass.end ? pass.keys[tile + (k * THREADS)] : 0;
        }
        BXW_UNROLL
        for (uint32_t k = 0; k < SORT_DEPTH; k++) {
            if (tile + (k * THREADS) < pass.end) {
                atomicAdd(&shared.places[sort_digit(pass, keys[k])], 1U);
            }
        }
    }
    __syncthreads();
    if (threadIdx.x < SORT_DIGITS) {
        pass.team->job->team[(pass.team->block * SORT_DIGITS) + threadIdx.x] =
            shared.places[threadIdx.x];
        shared.places[threadIdx.x] = 0;
    }
}

// Every block sums all blocks' counts for itself, which is quicker than one more wait for the grid.
template <uint32_t THREADS>
TEAM_FUNCTION void sort_find_places(const sort_pass &pass, sort_shared<THREADS> &shared) {
    constexpr uint32_t PARTS = THREADS / SORT_DIGITS;
    constexpr uint32_t BATCH = 12;
    const uint32_t digit = threadIdx.x % SORT_DIGITS;
    uint32_t total = 0;
    uint32_t before = 0;
    for (uint32_t first = threadIdx.x / SORT_DIGITS; first < pass.team->block_count;
         first += PARTS * BATCH) {
        BXW_UNROLL
        for (uint32_t k = 0; k < BATCH; k++) {
            const uint32_t block = first + (k * PARTS);
            const uint32_t count = block < pass.team->block_count
                                       ? pass.team->job->team[(block * SORT_DIGITS) + digit]
                                       : 0;
            total += count;
            before += block < pass.team->block ? count : 0;
        }
    }
    atomicAdd(&shared.starts[digit], total);
    atomicAdd(&shared.places[digit], before);
    sort_scan_starts(shared);
    if (threadIdx.x < SORT_DIGITS) {
        shared.places[digit] += shared.starts[digit];
    }
}

// How many of the warp's keys so far have this digit.
TEAM_FUNCTION uint32_t sort_warp_rank(uint16_t *counts, uint32_t digit) {
    uint32_t peers = ALL_LANES;
    BXW_UNROLL
    for (uint32_t bit = 0; bit < SORT_BITS; bit++) {
        const bool set = digit >> bit & 1U;
        const uint32_t same = __ballot_sync(ALL_LANES, set);
        peers &= set ? same : ~same;
    }
    const uint32_t rank = counts[digit] + bxw_count_bits(peers & bxw_bits_below(warp_lane()));
    __syncwarp();
    if (peers >> warp_lane() == 1) {
        counts[digit] = static_cast<uint16_t>(rank + 1);
    }
    __syncwarp();
    return rank;
}

// Turns the warps' counts into those of the warps before, and finds the digits' starts in the tile.
template <uint32_t THREADS> TEAM_FUNCTION void sort_scan_warps(sort_shared<THREADS> &shared) {
    __syncthreads();
    if (threadIdx.x < SORT_DIGITS) {
        uint32_t sum = 0;
        BXW_UNROLL
        for (uint32_t warp = 0; warp < THREADS / WARP; warp++) {
            const uint32_t count = shared.warp_counts[warp][threadIdx.x];
            shared.warp_counts[warp][threadIdx.x] = static_cast<uint16_t>(sum);
            sum += count;
        }
        shared.starts[threadIdx.x] = sum;
    }
    sort_scan_starts(shared);
}

// Sorts a tile in shared memory first, so that each digit's keys go out side by side.
template <uint32_t THREADS>
TEAM_FUNCTION void sort_tile(const sort_pass &pass, sort_shared<THREADS> &shared, uint32_t tile) {
    const uint32_t size = bxw_umin(pass.end - tile, SORT_DEPTH * THREADS);
    const uint32_t depth = (size + THREADS - 1) / THREADS;
    const uint32_t own = (threadIdx.x / WARP * WARP * depth) + warp_lane();
    uint32_t keys[SORT_DEPTH];
    uint32_t items[SORT_DEPTH];
    uint32_t ranks[SORT_DEPTH];
    uint16_t *counts = shared.warp_counts[threadIdx.x / WARP];
    BXW_UNROLL
    for (uint32_t k = 0; k < SORT_DEPTH; k++) {
        // Padding ranks after every real key.
        const bool real = k < depth && own + (k * WARP) < size;
        keys[k] = real ? pass.keys[tile + own + (k * WARP)] : BXW_NONE;
        items[k] = real ? pass.items[tile + own + (k * WARP)] : 0;
    }
    BXW_UNROLL
    for (uint32_t digit = 0; digit < SORT_DIGITS; digit += WARP) {
        counts[digit + warp_lane()] = 0;
    }
    __syncwarp();
    BXW_UNROLL
    for (uint32_t k = 0; k < SORT_DEPTH; k++) {
        ranks[k] = k < depth ? sort_warp_rank(counts, sort_digit(pass, keys[k])) : 0;
    }
    sort_scan_warps(shared);
    BXW_UNROLL
    for (uint32_t k = 0; k < SORT_DEPTH; k++) {
        if (k < depth) {
            ranks[k] +=
                counts[sort_digit(pass, keys[k])] + shared.starts[sort_digit(pass, keys[k])];
            shared.staged[ranks[k]] = keys[k];
        }
    }
    __syncthreads();
    uint32_t targets[SORT_DEPTH];
    BXW_UNROLL
    for (uint32_t k = 0; k < SORT_DEPTH; k++) {
        const uint32_t rank = threadIdx.x + (k * THREADS);
        targets[k] = 0;
        if (rank < size) {
            const uint32_t key = shared.staged[rank];
            targets[k] =
                shared.places[sort_digit(pass, key)] + rank - shared.starts[sort_digit(pass, key)];
            pass.sorted_keys[targets[k]] = key;
        }
    }
    __syncthreads();
    BXW_UNROLL
    for (uint32_t k = 0; k < SORT_DEPTH; k++) {
        if (k < depth) {
            shared.staged[ranks[k]] = items[k];
        }
    }
    if (threadIdx.x < SORT_DIGITS) {
        shared.places[threadIdx.x] += shared.starts[threadIdx.x + 1] - shared.starts[threadIdx.x];
    }
    __syncthreads();
    BXW_UNROLL
    for (uint32_t k = 0; k < SORT_DEPTH; k++) {
        if (threadIdx.x + (k * THREADS) < size) {
            pass.sorted_items[targets[k]] = shared.staged[threadIdx.x + (k * THREADS)];
        }
    }
}

// The number of passes is even, so the result is where the input was.
template <uint32_t THREADS>
TEAM_FUNCTION void sort_all(const bxw_team *team, uint32_t *const keys[2], uint32_t *const items[2],
                            uint32_t count) {
    __shared__ sort_shared<THREADS> shared;
    const bxw_link share = team_share(team, count);
    sort_pass pass = {
        team, keys[0], items[0], keys[1], items[1], share.first, share.first + share.count, 0};
    while (pass.shift < 32) {
        sort_count(pass, shared);
        team_wait(team);
        sort_find_places(pass, shared);
        for (uint32_t tile = pass.first; tile < pass.end; tile += SORT_DEPTH * THREADS) {
            sort_tile(pass, shared, tile);
        }
        team_wait(team);
        pass = {team,       pass.sorted_keys, pass.sorted_items, pass.keys,
                pass.items, pass.first,       pass.end,          pass.shift + SORT_BITS};
    }
}

TEAM_FUNCTION void team_sort(const bxw_team *team, uint32_t *const keys[2],
                             uint32_t *const items[2], uint32_t count) {
    if (team->threads == TEAM_THREADS) {
        sort_all<TEAM_THREADS>(team, keys, items, count);
    } else {
        sort_all<EACH_THREADS>(team, keys, items, count);
    }
}

#endif
