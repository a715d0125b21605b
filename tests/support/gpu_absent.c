#include "gpu.h"

const gpu_runtime gpu = {0};
