// The build names the function, once for each set of flags.
#include "probe_step.h"

void PROBE_RUNNER(bxw_tree_view view, probe *probes, int count) {
    for (int i = 0; i < count; i++) {
        probe_step(view, &probes[i]);
    }
}
