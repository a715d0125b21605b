#include "picture/colour.h"

#include "allocate.h"

vector ramp_colour(const vector *stops, int stop_count, float share) {
    int last = stop_count - 1;
    float position = share * (float)last;
    int stop = (int)position < last ? (int)position : last - 1;
    return mix(stops[stop], stops[stop + 1], position - (float)stop);
}

void distance_colour(double distance, double scale, uint8_t rgb[3]) {
    static const vector ramp[] = {
        {20, 60, 160}, {100, 165, 220}, {255, 255, 255}, {240, 145, 100}, {170, 20, 35},
    };
    vector colour = {128, 128, 128};
    if (isfinite(distance)) {
        double share = distance == 0 ? 0 : fmin(fmax(distance / scale, -1), 1);
        colour = ramp_colour(ramp, COUNT_OF(ramp), (float)(1 + share) / 2);
    }
    rgb[0] = (uint8_t)lrintf(colour.x);
    rgb[1] = (uint8_t)lrintf(colour.y);
    rgb[2] = (uint8_t)lrintf(colour.z);
}
