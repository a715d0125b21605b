// The kernels of solids that walk no tree, on the GPU.
#include "cuda/gpu.cuh"
#include "query/solid/boundary.h"
#include "query/solid/clusters.h"
#include "query/solid/defects.h"
#include "query/solid/grid.h"
#include "query/solid/sample.h"

CUDA_EACH(shell_begin, bxw_shell_job)
CUDA_EACH(shell_instance, bxw_shell_job)
CUDA_EACH(boundary_sum, bxw_shell_job)
CUDA_EACH(boundary_list, bxw_shell_job)
CUDA_EACH(cluster, bxw_shell_job)
CUDA_EACH(grid_cell, bxw_grid_job)
CUDA_EACH(grid_clamp, bxw_grid_job)
CUDA_EACH(sample_measure, bxw_sample_job)
CUDA_EACH(sample_weigh, bxw_sample_job)
CUDA_EACH(sample_draw, bxw_sample_job)
CUDA_EACH(defect_meet, bxw_defect_job)
CUDA_EACH(defect_judge, bxw_defect_job)
