#ifndef FILES_TRIANGULATE_H
#define FILES_TRIANGULATE_H

#include "buffer.h"

#include <stdint.h>

// Writes `corner_count` - 2 triangles that cover a polygon of three or more corners, and keep its
// winding. A convex polygon becomes a fan from its first corner. `scratch` is reused between calls.
bool triangulate(const double *vertices, const uint32_t *corners, uint32_t corner_count,
                 uint32_t *triangles, byte_buffer *scratch);

#endif
