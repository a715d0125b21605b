// A copy to or from pinned memory is put off until something has to wait for it, so that a missing
// wait shows as a wrong result. All other work is done when its call returns.
#include "emulator.h"

#include <deque>
#include <map>
#include <mutex>

struct CUstream_st {};

// The work of a stream up to some point.
struct CUevent_st {
    cudaStream_t stream;
    uint64_t count;
};

namespace {

struct Queue {
    std::deque<std::function<void()>> waiting;
    uint64_t count; // with what is done
};

std::recursive_mutex mutex;
std::map<cudaStream_t, Queue> queues;

void reach(CUevent_st event) {
    const std::scoped_lock lock(mutex);
    Queue &queue = queues[event.stream];
    while (queue.count - queue.waiting.size() < event.count && !queue.waiting.empty()) {
        const std::function<void()> work = std::move(queue.waiting.front());
        queue.waiting.pop_front();
        work();
    }
}

} // namespace

void emulator::put_off(cudaStream_t stream, std::function<void()> work) {
    const std::scoped_lock lock(mutex);
    queues[stream].waiting.push_back(std::move(work));
    queues[stream].count++;
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned /*flags*/) {
    *stream = new CUstream_st;
    return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
    cudaStreamSynchronize(stream);
    delete stream;
    return cudaSuccess;
}

cudaError_t cudaStreamIsCapturing(cudaStream_t /*stream*/, cudaStreamCaptureStatus *status) {
    *status = cudaStreamCaptureStatusNone;
    return cudaSuccess;
}

cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode *mode) {
    static thread_local cudaStreamCaptureMode own;
    std::swap(own, *mode);
    return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
    reach({stream, UINT64_MAX});
    return cudaSuccess;
}

cudaError_t cudaDeviceSynchronize() {
    const std::scoped_lock lock(mutex);
    for (const auto &[stream, queue] : queues) {
        cudaStreamSynchronize(stream);
    }
    return cudaSuccess;
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned /*flags*/) {
    *event = new CUevent_st{};
    return cudaSuccess;
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
    delete event;
    return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
    const std::scoped_lock lock(mutex);
    *event = {stream, queues[stream].count};
    return cudaSuccess;
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
    reach(*event);
    return cudaSuccess;
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned /*flags*/) {
    emulator::put_off(stream, [recorded = *event] { reach(recorded); });
    return cudaSuccess;
}
