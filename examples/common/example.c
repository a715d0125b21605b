#include "example.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { EXIT_USAGE = 2, EXIT_SKIPPED = 77 };

void fail(const char *message) {
    fprintf(stderr, "%s\n", message);
    exit(EXIT_FAILURE);
}

void require(bxw_status status, const bxw_error *error) {
    if (status != BXW_OK) {
        fail(error->message);
    }
}

#ifdef EXAMPLE_CUDA
void require_cuda(cudaError_t status) {
    if (status != cudaSuccess) {
        fail(cudaGetErrorString(status));
    }
}
#endif

static example parse_arguments(int argc, char **argv, example_sizes sizes) {
    example run = {.on_gpu = argc > 1 && strcmp(argv[1], "cuda") == 0};
    char *end = "";
    run.size = run.on_gpu ? sizes.on_gpu : sizes.on_cpu;
    if (argc > 2) {
        run.size = strtoll(argv[2], &end, 10);
    }
    bool has_device = run.on_gpu || (argc > 1 && strcmp(argv[1], "cpu") == 0);
    if (!has_device || argc > 3 || *end || run.size < 1 || run.size > sizes.most) {
        fprintf(stderr, "usage: %s cpu|cuda [%s]\n%s is 1 to %lld; default: %lld or %lld\n",
                argv[0], sizes.name, sizes.name, (long long)sizes.most, (long long)sizes.on_cpu,
                (long long)sizes.on_gpu);
        exit(EXIT_USAGE);
    }
    return run;
}

example example_start(int argc, char **argv, example_sizes sizes) {
    example run = parse_arguments(argc, argv, sizes);
    bxw_context_options options = bxw_context_defaults();
    options.device.kind = run.on_gpu ? BXW_DEVICE_CUDA : BXW_DEVICE_CPU;
    bxw_device_info device;
    bxw_error error;
    if (bxw_device_describe(options.device, &device, &error) != BXW_OK) {
        fprintf(stderr, "%s\n", error.message);
        exit(EXIT_SKIPPED);
    }
    printf("device    %s\n", device.name);
    if (run.on_gpu) {
        // The default stream cannot be captured into a graph.
        ON_GPU(cudaStreamCreateWithFlags((cudaStream_t *)&run.stream, cudaStreamNonBlocking));
    }
    options.stream = run.stream;
    require(bxw_context_create(&options, &run.context, &error), &error);
    return run;
}

void example_wait(const example *run) {
    bxw_error error;
    require(bxw_context_wait(run->context, &error), &error);
}

void example_finish(example *run) {
    bxw_context_destroy(run->context);
    if (run->on_gpu) {
        ON_GPU(cudaStreamDestroy(run->stream));
    }
}

void *allocate(size_t bytes) {
    void *memory = calloc(1, bytes);
    if (!memory) {
        fail("out of memory");
    }
    return memory;
}

void *device_borrow(const example *run, void *host, size_t bytes) {
    (void)bytes; // Unused without CUDA.
    void *device = host;
    if (run->on_gpu) {
        ON_GPU(cudaMalloc(&device, bytes));
        ON_GPU(cudaMemcpyAsync(device, host, bytes, cudaMemcpyDefault, run->stream));
        example_wait(run);
    }
    return device;
}

void device_return(const example *run, void *host, void *device, size_t bytes) {
    (void)bytes;
    example_wait(run);
    if (device != host) {
        ON_GPU(cudaMemcpy(host, device, bytes, cudaMemcpyDefault));
        ON_GPU(cudaFree(device));
    }
}

bxw_view device_rows(const example *run, const void *first, bxw_type type, size_t row_bytes) {
    bxw_view view = run->on_gpu ? bxw_device_view(first, type, 1) : bxw_host_view(first, type, 1);
    view.row_stride = (int64_t)row_bytes;
    return view;
}

double now_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return 1e3 * (double)now.tv_sec + 1e-6 * (double)now.tv_nsec;
}

double median_ms(const example *run, void (*work)(void *state), void *state) {
    enum { RUNS = 21 };
    double sorted[RUNS];
    example_wait(run);
    for (int count = 0; count < RUNS; count++) {
        double start = now_ms();
        work(state);
        example_wait(run);
        double ms = now_ms() - start;
        int slot = count;
        for (; slot > 0 && sorted[slot - 1] > ms; slot--) {
            sorted[slot] = sorted[slot - 1];
        }
        sorted[slot] = ms;
    }
    return sorted[RUNS / 2];
}
