#include "io/ply.h"

#include <inttypes.h>
#include <string.h>

enum { COUNT_DIGITS = 19 };

bool ply_write_header(output_file *output, int64_t count, const char *names) {
    int padding = COUNT_DIGITS - snprintf(NULL, 0, "%" PRId64, count);
    fprintf(output->stream,
            "ply\nformat binary_%s_endian 1.0\ncomment Boxwood%*s\nelement vertex %" PRId64 "\n",
            HOST_IS_LITTLE_ENDIAN ? "little" : "big", padding, "", count);
    while (*names) {
        int length = (int)strcspn(names, ",");
        bool is_colour = strncmp(names, "red,", 4) == 0 || strncmp(names, "green,", 6) == 0 ||
                         strncmp(names, "blue,", 5) == 0;
        fprintf(output->stream, "property %s %.*s\n", is_colour ? "uchar" : "double", length,
                names);
        names += length + (names[length] == ',');
    }
    return fputs("end_header\n", output->stream) >= 0 || output_fail(output);
}
