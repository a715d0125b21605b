#ifndef BOXWOOD_CUDA_CURRENT_CUH
#define BOXWOOD_CUDA_CURRENT_CUH

#include "cuda/gpu.cuh"

// Makes a device current until the call leaves.
bool bxw_cuda_enter(bxw_call *call, int index);
void bxw_cuda_leave(bxw_call *call);

#endif
