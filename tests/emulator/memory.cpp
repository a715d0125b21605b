// Device memory is host memory with a record of each allocation. It holds poison when fresh and
// when freed, and has a margin on each side that must come back unwritten.
#include "emulator.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>

struct CUmemPoolHandle_st {
    int device;
};

namespace {

constexpr size_t ALIGNMENT = 256, MARGIN_BYTES = ALIGNMENT;
constexpr unsigned char POISON_BYTE = emulator::POISON & 0xff;
constexpr int HOST = -1, PINNED = -2;

struct Allocation {
    size_t bytes;
    int device;
};

std::mutex mutex;
std::map<uintptr_t, Allocation, std::greater<>> allocations;

// The device that holds all these bytes, HOST or PINNED. Dies if they leave an allocation.
int owner(const void *pointer, size_t bytes) {
    const std::scoped_lock lock(mutex);
    const auto address = reinterpret_cast<uintptr_t>(pointer);
    const auto found = allocations.lower_bound(address);
    if (found == allocations.end() || address >= found->first + found->second.bytes) {
        return HOST;
    }
    if (address + bytes > found->first + found->second.bytes) {
        emulator::die("%zu bytes at %p run past the end of their allocation", bytes, pointer);
    }
    return found->second.device;
}

cudaError_t allocate(void **pointer, size_t bytes, int device) {
    void *memory = nullptr;
    if (posix_memalign(&memory, ALIGNMENT, bytes + 2 * MARGIN_BYTES) != 0) {
        return emulator::fail(cudaErrorMemoryAllocation);
    }
    memset(memory, POISON_BYTE, bytes + 2 * MARGIN_BYTES);
    *pointer = static_cast<char *>(memory) + MARGIN_BYTES;
    const std::scoped_lock lock(mutex);
    allocations[reinterpret_cast<uintptr_t>(*pointer)] = {bytes, device};
    return cudaSuccess;
}

bool untouched(const unsigned char *margin) {
    return std::count(margin, margin + MARGIN_BYTES, POISON_BYTE) == MARGIN_BYTES;
}

} // namespace

cudaError_t cudaMalloc(void **pointer, size_t bytes) {
    int device = 0;
    cudaGetDevice(&device);
    return allocate(pointer, bytes, device);
}

cudaError_t cudaFree(void *pointer) {
    if (!pointer) {
        return cudaSuccess;
    }
    const std::scoped_lock lock(mutex);
    const auto found = allocations.find(reinterpret_cast<uintptr_t>(pointer));
    if (found == allocations.end()) {
        emulator::die("%p is freed, but is not a live allocation", pointer);
    }
    auto *start = static_cast<unsigned char *>(pointer);
    const size_t bytes = found->second.bytes;
    if (!untouched(start - MARGIN_BYTES) || !untouched(start + bytes)) {
        emulator::die("something wrote outside an allocation of %zu bytes", bytes);
    }
    memset(start, POISON_BYTE, bytes);
    allocations.erase(found);
    free(start - MARGIN_BYTES);
    return cudaSuccess;
}

cudaError_t cudaHostAlloc(void **pointer, size_t bytes, unsigned /*flags*/) {
    return allocate(pointer, bytes, PINNED);
}

cudaError_t cudaFreeHost(void *pointer) {
    return cudaFree(pointer);
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t *pool, const cudaMemPoolProps *properties) {
    *pool = new CUmemPoolHandle_st{properties->location.id};
    return cudaSuccess;
}

cudaError_t cudaMemPoolDestroy(cudaMemPool_t pool) {
    delete pool;
    return cudaSuccess;
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t /*pool*/, size_t /*kept_bytes*/) {
    return cudaSuccess;
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t /*pool*/, cudaMemPoolAttr /*attribute*/,
                                    void * /*value*/) {
    return cudaSuccess;
}

cudaError_t cudaMallocFromPoolAsync(void **pointer, size_t bytes, cudaMemPool_t pool,
                                    cudaStream_t /*stream*/) {
    return allocate(pointer, bytes, pool->device);
}

cudaError_t cudaFreeAsync(void *pointer, cudaStream_t stream) {
    cudaStreamSynchronize(stream);
    return cudaFree(pointer);
}

cudaError_t cudaMemcpy(void *to, const void *from, size_t bytes, cudaMemcpyKind /*kind*/) {
    if (bytes > 0) {
        owner(to, bytes);
        owner(from, bytes);
        memcpy(to, from, bytes);
    }
    return cudaSuccess;
}

cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream) {
    if (owner(to, bytes) == PINNED || owner(from, bytes) == PINNED) {
        emulator::put_off(stream, [=] { cudaMemcpy(to, from, bytes, kind); });
        return cudaSuccess;
    }
    cudaStreamSynchronize(stream);
    return cudaMemcpy(to, from, bytes, kind);
}

cudaError_t cudaMemsetAsync(void *to, int value, size_t bytes, cudaStream_t stream) {
    cudaStreamSynchronize(stream);
    if (bytes > 0 && owner(to, bytes) == HOST) {
        return emulator::fail(cudaErrorInvalidValue);
    }
    memset(to, value, bytes);
    return cudaSuccess;
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes *attributes, const void *pointer) {
    const int device = owner(pointer, 1);
    const cudaMemoryType known = device == PINNED ? cudaMemoryTypeHost : cudaMemoryTypeDevice;
    *attributes = {device == HOST ? cudaMemoryTypeUnregistered : known, device};
    return cudaSuccess;
}
