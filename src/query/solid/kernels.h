// The kernels behind boxwood/solid.h.
#ifndef BOXWOOD_QUERY_SOLID_KERNELS_H
#define BOXWOOD_QUERY_SOLID_KERNELS_H

// clang-format off
#define BXW_SOLID_KERNELS(X) \
    X(shell_begin) X(shell_instance) X(boundary_sum) X(boundary_list) X(cluster) \
    X(grid_cell) X(grid_clamp) \
    X(sample_measure) X(sample_weigh) X(sample_draw) X(defect_meet) X(defect_judge) \
    X(sign_reach) X(sign_stand_off) X(sign_leader) X(sign_bare) X(sign_anywhere) X(sign_side)
// clang-format on

#endif
