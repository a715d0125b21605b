#include "io/npy.h"

#include <inttypes.h>
#include <string.h>

enum {
    HEADER_BYTES = 128, // the format wants a multiple of 64
    PREFIX_BYTES = 10,  // the magic string, the version and the length of the rest
};

bool npy_write_header(output_file *output, size_t real_bytes, int axis_count,
                      const int64_t *shape) {
    char header[HEADER_BYTES] = {
        '\x93', 'N', 'U', 'M', 'P', 'Y', 1, 0, HEADER_BYTES - PREFIX_BYTES};
    size_t used = PREFIX_BYTES;
    used += (size_t)snprintf(header + used, sizeof header - used,
                             "{'descr': '%cf%zu', 'fortran_order': False, 'shape': (",
                             HOST_IS_LITTLE_ENDIAN ? '<' : '>', real_bytes);
    for (int axis = 0; axis < axis_count; axis++) {
        used += (size_t)snprintf(header + used, sizeof header - used, "%" PRId64 "%s", shape[axis],
                                 axis + 1 < axis_count ? ", " : ")}");
    }
    memset(header + used, ' ', sizeof header - used);
    header[HEADER_BYTES - 1] = '\n';
    return output_write(output, header, sizeof header);
}
