#include "random.h"

#include "suite.h"

#include <stdlib.h>

// POSIX fixes erand48's sequence.
static unsigned short state[3];

// The multiplier spreads neighbouring seeds over the state.
void random_restart(void) {
    const uint64_t spread = suite.seed * 0x9e3779b97f4a7c15U;
    for (int k = 0; k < COUNT_OF(state); k++) {
        state[k] = (unsigned short)(12345 ^ spread >> 16 * (k + 1));
    }
}

double random_between(double low, double high) {
    return low + (high - low) * erand48(state);
}

int random_below(int count) {
    return (int)random_between(0, count);
}

vec random_vec(void) {
    const double x = random_between(-1, 1), y = random_between(-1, 1), z = random_between(-1, 1);
    return xyz(x, y, z);
}

int *random_order(int count) {
    int *order = scratch(count, sizeof *order);
    for (int i = 0; i < count; i++) {
        const int other = random_below(i + 1);
        order[i] = order[other];
        order[other] = i;
    }
    return order;
}
