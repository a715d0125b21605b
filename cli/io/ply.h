// Points as binary PLY.
#ifndef CLI_IO_PLY_H
#define CLI_IO_PLY_H

#include "io/output.h"

#include <stdint.h>

// `names` has commas between the properties. Colours are bytes, and all others doubles. The header
// is as long for any count, so it can be written again once that is known.
bool ply_write_header(output_file *output, int64_t count, const char *names);

#endif
