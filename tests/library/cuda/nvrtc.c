// The tests' kernels, compiled at run time. The test is skipped where NVRTC is not installed.
#include "gpu.h"
#include "probes.h"

#include <cuda_runtime_api.h>
#include <dlfcn.h>
#include <stdio.h>

static void close_library(void *library) {
    dlclose(library);
}

static void *open_nvrtc(void) {
    char versioned[32];
    snprintf(versioned, sizeof versioned, "libnvrtc.so.%d", CUDART_VERSION / 1000);
    const char *const names[] = {TOOLKIT_LIBRARY_DIR "/libnvrtc.so", versioned};
    for (int i = 0; i < COUNT_OF(names); i++) {
        void *library = dlopen(names[i], RTLD_NOW | RTLD_NODELETE);
        if (library) {
            return defer(close_library, library);
        }
    }
    return NULL;
}

// NVRTC's functions, which return 0 on success, are declared here because its header is optional.
#define NVRTC(name, ...) ((int (*)(__VA_ARGS__))dlsym(library, "nvrtc" #name))

// A program that was copied to another machine looks for the sources in the working directory.
static const char *compile(void *library, int architecture) {
    char target[32];
    snprintf(target, sizeof target, "-arch=sm_%d", architecture);
    const char *const options[] = {target, "-I" SOURCE_DIR "/include",
                                   "-I" SOURCE_DIR "/tests/inline", "-Iinclude", "-Itests/inline"};
    void *program = NULL;
    size_t bytes = 0;
    assert_int_equal(NVRTC(CreateProgram, void **, const char *, const char *, int, void *,
                           void *)(&program, "#include \"kernels.cu\"\n", "user.cu", 0, NULL, NULL),
                     0);
    const int status = NVRTC(CompileProgram, void *, int,
                             const char *const *)(program, COUNT_OF(options), options);
    NVRTC(GetProgramLogSize, void *, size_t *)(program, &bytes);
    char *log = scratch(bytes, 1);
    NVRTC(GetProgramLog, void *, char *)(program, log);
    NVRTC(GetCUBINSize, void *, size_t *)(program, &bytes);
    char *code = scratch(bytes, 1);
    NVRTC(GetCUBIN, void *, char *)(program, code);
    NVRTC(DestroyProgram, void **)(&program);
    assert_string_equal(log, "");
    assert_true(status == 0 && bytes > 0);
    return code;
}

static cudaKernel_t kernel;

static void run_compiled(bxw_tree_view view, probe *probes, int count) {
    void *arguments[] = {&view, &probes, &count};
    assert_cuda(cudaLaunchKernel(kernel, (dim3){(count + 63) / 64, 1, 1}, (dim3){64, 1, 1},
                                 arguments, 0, NULL));
    gpu.wait(NULL);
}

static void unload(void *loaded) {
    cudaLibraryUnload(loaded);
}

TEST_ON(ONE_TREE, the_headers_compile_without_a_warning_and_on_a_gpu_give_the_same_bits) {
    void *library = open_nvrtc();
    if (!library) {
        skip();
    }
    struct cudaDeviceProp properties = {.major = 9};
    if (on_gpu()) {
        assert_cuda(cudaGetDeviceProperties(&properties, gpu.current_device()));
    }
    const char *code = compile(library, 10 * properties.major + properties.minor);
    if (on_gpu()) {
        cudaLibrary_t loaded = NULL;
        assert_cuda(cudaLibraryLoadData(&loaded, code, NULL, NULL, 0, NULL, NULL, 0));
        assert_cuda(cudaLibraryGetKernel(&kernel, defer(unload, loaded), "probe_kernel"));
        model *scene = nested_scene(2);
        build_model(scene);
        assert_runner_matches_batches(run_compiled, scene);
    }
}
