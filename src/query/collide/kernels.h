// The kernels behind boxwood/collide.h.
#ifndef BOXWOOD_QUERY_COLLIDE_KERNELS_H
#define BOXWOOD_QUERY_COLLIDE_KERNELS_H

#define BXW_COLLIDE_KERNELS(X)                                                                     \
    X(touching)                                                                                    \
    X(touching_clear)                                                                              \
    X(touching_finish)                                                                             \
    X(swept_box)                                                                                   \
    X(corners_enter)                                                                               \
    X(corners_own)                                                                                 \
    X(corners_join)                                                                                \
    X(corners_list)                                                                                \
    X(clearance_begin)                                                                             \
    X(clearance)                                                                                   \
    X(clearance_finish)                                                                            \
    X(nested_gate)                                                                                 \
    X(nested)

#endif
