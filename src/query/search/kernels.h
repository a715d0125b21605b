// The kernels behind boxwood/search.h.
#ifndef BOXWOOD_QUERY_SEARCH_KERNELS_H
#define BOXWOOD_QUERY_SEARCH_KERNELS_H

#define BXW_SEARCH_KERNELS(X)                                                                      \
    X(scan)                                                                                        \
    X(list_sort)                                                                                   \
    X(hits)                                                                                        \
    X(hits_finish) X(own_points) X(near) X(cloud_list) X(cloud_few) X(boxes) X(found) X(locate)

#endif
