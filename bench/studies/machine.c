// What the GPU and its bus can do at best, which gives each workload its floor.
#include "../gpu.h"
#include "../support.h"
#include "study.h"

#include <stdlib.h>

#ifdef BENCH_CUDA
// Far more than the GPU's cache holds.
static const size_t BYTES = 1 << 29;

typedef struct transfer {
    void *to, *from;
} transfer;

static void rest(void *state) {
    (void)state;
}

static void launch(void *state) {
    (void)state;
    ON_GPU(gpu_launch_nothing());
}

static void copy(void *state) {
    const transfer *self = state;
    ON_GPU(cudaMemcpy(self->to, self->from, BYTES, cudaMemcpyDefault));
}

static double gigabytes_a_second(void *to, void *from) {
    return 1e-6 * (double)BYTES / median_ms(rest, copy, &(transfer){to, from});
}

static bool run_on_gpu(const bench *self) {
    void *first, *second, *pinned, *pageable = allocate(BYTES);
    ON_GPU(cudaMalloc(&first, BYTES));
    ON_GPU(cudaMalloc(&second, BYTES));
    ON_GPU(cudaMallocHost(&pinned, BYTES));
    // The downloads come first, and so give the host's arrays pages of their own.
    double pinned_down = gigabytes_a_second(pinned, first);
    double pageable_down = gigabytes_a_second(pageable, first);
    double figures[] = {
        1e3 * median_ms(rest, launch, NULL),
        2 * gigabytes_a_second(second, first), // each byte is read and written
        gigabytes_a_second(first, pinned),
        pinned_down,
        gigabytes_a_second(first, pageable),
        pageable_down,
    };
    ON_GPU(cudaFree(first));
    ON_GPU(cudaFree(second));
    ON_GPU(cudaFreeHost(pinned));
    free(pageable);
    return study_print(self, "none", "cuda", figures, COUNT_OF(figures));
}
#endif

static bool run_machine(const bench *self) {
#ifdef BENCH_CUDA
    if (self->settings.context.device.kind == BXW_DEVICE_CUDA) {
        return run_on_gpu(self);
    }
#endif
    die("the study machine measures a GPU, and not %s", self->device.name);
}

const study MACHINE_STUDY = {
    .name = "machine",
    .columns = "launch_us\tmemory\tpinned_up\tpinned_down\tpageable_up\tpageable_down",
    .run_alone = run_machine,
};
