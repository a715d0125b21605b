#ifndef CLI_IO_PNG_FILE_H
#define CLI_IO_PNG_FILE_H

#include "io/output.h"

#include <stdint.h>

#ifdef BOXWOOD_HAS_PNG
#define PNG_FILE_AVAILABLE true
#else
#define PNG_FILE_AVAILABLE false
#endif

// Fails, with the remedy, in a build without libpng.
bool png_file_supported(void);

// `pixels` is rows of 8-bit RGB, from the top.
bool png_file_write(output_file *output, const uint8_t *pixels, int width, int height);

#endif
