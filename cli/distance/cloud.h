// Points coloured by their deviation, as binary PLY. The count and the colours are known only at
// the end, so a second pass over the file fills them in.
#ifndef CLI_DISTANCE_CLOUD_H
#define CLI_DISTANCE_CLOUD_H

#include "io/output.h"

#include <stdint.h>

// Fails unless the output is a regular file.
bool cloud_begin(output_file *output);

bool cloud_add(output_file *output, const double position[3], double deviation);

// `scale` is the deviation that gets the strongest colour.
bool cloud_finish(output_file *output, int64_t count, double scale);

#endif
