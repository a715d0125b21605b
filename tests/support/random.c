#include "random.h"

#include "suite.h"

#include <stdlib.h>

// POSIX fixes erand48's sequence.
static unsigned short state[3];

void random_restart(void) {
    state[0] = state[1] = state[2] = 12345;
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
