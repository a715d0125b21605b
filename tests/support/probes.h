// Runs batches through single.h and device.h.
#ifndef TESTS_PROBES_H
#define TESTS_PROBES_H

// First, or the parameters in the library's inline code would shadow the tests' types.
#include "probe.h"

#include "model.h"

bxw_vec narrow(vec from);
vec widen(bxw_vec from);

// The positions are from `anchor`.
probe *probes_of(const batch *queries, vec anchor);
// A copy in the memory of the device under test, once its stream is idle.
void *resident_copy(void *host, size_t bytes);
void copy_back(void *host, const void *resident, size_t bytes);
// Returns finished copies.
probe *run_probes(probe_runner *run, const bxw_tree *tree, const probe *probes, int count);
// The C loop, or on a GPU the kernel.
probe_runner *inline_runner(void);
// Builds the model, and checks it with each runner that the device has.
void with_each_runner(void (*check)(probe_runner *, const model *), model *described, format how);
// As ask_model gives them.
answer *answers_of(const model *described, const probe *finished, int count);
// Fails unless random rays and points get the bits that the batch calls give.
void assert_runner_matches_batches(probe_runner *run, const model *described);

#endif
