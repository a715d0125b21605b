// The kernels of solids that walk no tree, on the CPU.
#include "cpu/kernel.h"
#include "query/solid/boundary.h"
#include "query/solid/clusters.h"
#include "query/solid/defects.h"
#include "query/solid/grid.h"
#include "query/solid/sample.h"

CPU_EACH(shell_begin, BXW_CPU_GRAIN)
CPU_EACH(shell_instance, BXW_CPU_GRAIN)
CPU_EACH(boundary_sum, BXW_CPU_GRAIN)
CPU_EACH(boundary_list, BXW_CPU_GRAIN)
CPU_EACH(cluster, QUERY_GRAIN)
CPU_EACH(grid_cell, BXW_CPU_GRAIN)
CPU_EACH(grid_clamp, BXW_CPU_GRAIN)
CPU_EACH(sample_measure, BXW_CPU_GRAIN)
CPU_EACH(sample_weigh, BXW_CPU_GRAIN)
CPU_EACH(sample_draw, BXW_CPU_GRAIN)
CPU_EACH(defect_meet, BXW_CPU_GRAIN)
CPU_EACH(defect_judge, BXW_CPU_GRAIN)
