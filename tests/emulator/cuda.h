// Stands in for the driver's types. Its functions come from cudaGetDriverEntryPointByVersion.
#ifndef EMULATOR_CUDA_H
#define EMULATOR_CUDA_H

enum CUresult { CUDA_SUCCESS };
using CUdevice = int;
using CUcontext = struct CUctx_st *;

#endif
