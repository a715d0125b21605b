// Colours that stand for numbers.
#ifndef CLI_PICTURE_COLOUR_H
#define CLI_PICTURE_COLOUR_H

#include "vector.h"

#include <stdint.h>

// The colour at `share`, from 0 to 1, of the way along evenly spaced stops.
vector ramp_colour(const vector *stops, int stop_count, float share);

// Blue at -scale and below, white at 0, red at scale and above. Grey if it is not finite.
void distance_colour(double distance, double scale, uint8_t rgb[3]);

#endif
