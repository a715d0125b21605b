// Stands in for the header that nvcc includes in every file: keywords, types and launches.
#ifndef EMULATOR_CUDA_RUNTIME_H
#define EMULATOR_CUDA_RUNTIME_H

#include "emulator.h"
#include "intrinsics.h"

#include <tuple>

// NOLINTBEGIN(bugprone-reserved-identifier): the names are CUDA's
#define __host__
#define __device__
#define __global__
#define __grid_constant__
#define __launch_bounds__(...)
#define __forceinline__ inline
// A host thread runs one block at a time.
#define __shared__ static thread_local
// NOLINTEND(bugprone-reserved-identifier)

enum cudaLaunchAttributeID { cudaLaunchAttributeCooperative = 1 };

struct cudaLaunchAttribute {
    cudaLaunchAttributeID id;
    struct {
        int cooperative;
    } val;
};

struct cudaLaunchConfig_t {
    dim3 gridDim, blockDim;
    size_t dynamicSmemBytes;
    cudaStream_t stream;
    cudaLaunchAttribute *attrs;
    unsigned numAttrs;
};

template <typename... Parameters, typename... Arguments>
cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t *config, void (*kernel)(Parameters...),
                               Arguments &&...arguments) {
    const bool cooperative = config->numAttrs > 0 && config->attrs[0].val.cooperative != 0;
    const std::tuple<Parameters...> parameters(std::forward<Arguments>(arguments)...);
    cudaStreamSynchronize(config->stream);
    return emulator::launch(config->gridDim, config->blockDim, cooperative,
                            [&] { std::apply(kernel, parameters); });
}

struct cudaFuncAttributes {
    int maxThreadsPerBlock;
};

template <typename Function>
cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *attributes, Function /*kernel*/) {
    attributes->maxThreadsPerBlock = emulator::MAX_BLOCK_SIZE;
    return cudaSuccess;
}

#endif
