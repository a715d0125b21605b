#include "peer.h"

peer *peer_create(const scene *input, const options *settings) {
    (void)input, (void)settings;
    return NULL;
}

void peer_destroy(peer *self) {
    (void)self;
}

double peer_cell_ms(peer *self, const cell *ours) {
    (void)self, (void)ours;
    return 0;
}

double peer_query_ms(peer *self, const char *name, const scene *input, const array *ours) {
    (void)self, (void)name, (void)input, (void)ours;
    return 0;
}
