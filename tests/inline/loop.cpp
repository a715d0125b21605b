#include "probe_step.h"

#include <algorithm>

void run_probes_in_cpp(bxw_tree_view view, probe *probes, int count) {
    std::for_each(probes, probes + count, [view](probe &each) { probe_step(view, &each); });
}
