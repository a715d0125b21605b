// NumPy's NPY format, version 1.0.
#ifndef CLI_IO_NPY_H
#define CLI_IO_NPY_H

#include "io/output.h"

#include <stdint.h>

// Starts an array of float32 or float64, of two or three axes. Its values follow as they lie in
// memory, the last index fastest. The header is as long for any shape.
bool npy_write_header(output_file *output, size_t real_bytes, int axis_count, const int64_t *shape);

#endif
