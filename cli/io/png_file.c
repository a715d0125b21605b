#include "io/png_file.h"

#include "report.h"

#ifdef BOXWOOD_HAS_PNG

#include <errno.h>
#include <png.h>
#include <string.h>

bool png_file_supported(void) {
    return true;
}

bool png_file_write(output_file *output, const uint8_t *pixels, int width, int height) {
    png_image image = {
        .version = PNG_IMAGE_VERSION,
        .width = (png_uint_32)width,
        .height = (png_uint_32)height,
        .format = PNG_FORMAT_RGB,
    };
    return png_image_write_to_stdio(&image, output->stream, 0, pixels, 0, NULL) ||
           FAIL("cannot write %s: %s", output->name,
                ferror(output->stream) ? strerror(errno) : image.message);
}

#else

bool png_file_supported(void) {
    return FAIL("pictures need libpng, which was missing when this program was built; install it "
                "(libpng-dev on Debian and Ubuntu) and build again");
}

bool png_file_write(output_file *output, const uint8_t *pixels, int width, int height) {
    (void)output, (void)pixels, (void)width, (void)height;
    return png_file_supported();
}

#endif
