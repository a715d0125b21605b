#include "probes.h"

#include "gpu.h"
#include "model_reference.h"

#include <string.h>

bxw_vec narrow(vec from) {
    return (bxw_vec){(float)from.x, (float)from.y, (float)from.z};
}

vec widen(bxw_vec from) {
    return xyz(from.x, from.y, from.z);
}

probe *probes_of(const batch *queries, vec anchor) {
    probe *probes = scratch(queries->count, sizeof *probes);
    for (int i = 0; i < queries->count; i++) {
        const query *asked = &queries->queries[i];
        const bxw_vec position = narrow(subtract(asked->origin, anchor));
        probe *made = &probes[i];
        made->task = queries->kind == RAYS ? PROBE_RAY : PROBE_POINT;
        made->seed = i;
        made->ray = bxw_ray_make(position, narrow(asked->direction));
        made->point = bxw_point_make(position);
        made->ray.t_min = (float)asked->t_min;
        made->ray.t_max = made->point.max_distance = (float)asked->limit;
        made->ray.anchor = made->point.anchor = (bxw_vec64){anchor.x, anchor.y, anchor.z};
        made->ray.selection = made->point.selection =
            (bxw_selection){(uint32_t)asked->mask, (int)asked->world, (int)asked->ignore_group};
        made->ray.ignore.face = (int)asked->ignore;
        made->ray.ignore.geometry = (int)asked->ignore_geometry;
        for (int level = 0; level < BXW_MAX_NESTING; level++) {
            made->ray.ignore.instances[level] = (int)asked->ignore_instances[level];
        }
    }
    return probes;
}

void *resident_copy(void *host, size_t bytes) {
    if (!on_gpu()) {
        return host;
    }
    void *copy = defer(gpu.release, gpu.allocate(bytes));
    gpu.copy(copy, host, bytes);
    gpu.wait(suite.context_options.stream);
    return copy;
}

void copy_back(void *host, const void *resident, size_t bytes) {
    if (on_gpu()) {
        gpu.copy(host, resident, bytes);
    }
}

probe *run_probes(probe_runner *run, const bxw_tree *tree, const probe *probes, int count) {
    const size_t bytes = count * sizeof *probes;
    probe *finished = memcpy(scratch(bytes, 1), probes, bytes),
          *resident = resident_copy(finished, bytes);
    run(bxw_tree_view_of(tree), resident, count);
    copy_back(finished, resident, bytes);
    return finished;
}

answer *answers_of(const model *described, const probe *finished, int count) {
    answer *answers = scratch(count, sizeof *answers);
    const int nesting = named(described, PLAIN).nesting;
    for (int i = 0; i < count; i++) {
        const bxw_answer *found = &finished[i].answer;
        const bxw_vec64 anchor = finished[i].point.anchor;
        assert_int_equal(found->found, found->name.face >= 0);
        answers[i] = (answer){.value = found->measure,
                              .face = found->name.face,
                              .u = found->u,
                              .v = found->v,
                              .normal = widen(found->normal),
                              .front = found->front,
                              .occluded = finished[i].occluded,
                              .geometry = found->name.geometry};
        if (finished[i].task == PROBE_POINT) {
            answers[i].point = anchor.x
                                   ? add(widen(found->point), xyz(anchor.x, anchor.y, anchor.z))
                                   : widen(found->point);
        }
        for (int level = 0; level < BXW_MAX_NESTING; level++) {
            assert_true(level < nesting || found->name.instances[level] == -1);
            answers[i].instances[level] = level < nesting ? found->name.instances[level] : 0;
        }
    }
    return answers;
}

void assert_runner_matches_batches(probe_runner *run, const model *described) {
    for (query_kind kind = 0; kind < QUERY_KIND_COUNT; kind++) {
        const size_t mark = lifetime_mark();
        const batch queries = model_batch(kind, described, sized(200, 2000));
        queries.queries->origin.x = NAN;
        const probe *finished =
            run_probes(run, described->tree, probes_of(&queries, xyz(0, 0, 0)), queries.count);
        assert_same_answers(&queries, answers_of(described, finished, queries.count),
                            ask_model(described, &queries, PLAIN));
        release_to(mark);
    }
}

// The exported functions take a tree in place of its view.
static const bxw_tree *exported_tree;

static void run_exported(bxw_tree_view view, probe *probes, int count) {
    (void)view;
    for (probe *self = probes; self < probes + count; self++) {
        const bxw_hooks hooks = {probe_accept, probe_measure, self};
        if (self->task == PROBE_RAY) {
            assert_ok(
                bxw_single_raycast(exported_tree, &self->ray, &hooks, &self->answer, &last_error));
            assert_ok(bxw_single_occluded(exported_tree, &self->ray, &hooks, &self->occluded,
                                          &last_error));
        } else if (self->task == PROBE_POINT) {
            assert_ok(bxw_single_closest_point(exported_tree, &self->point, &hooks, &self->answer,
                                               &last_error));
        } else {
            assert_ok(
                bxw_single_overlap(exported_tree, &self->region, probe_visit, self, &last_error));
        }
    }
}

probe_runner *inline_runner(void) {
    return on_gpu() ? run_probes_in_kernel : run_probes_in_c;
}

void with_each_runner(void (*check)(probe_runner *, const model *), model *described, format how) {
    exported_tree = build_model_on(suite.context, described, suite.build_options, how);
    probe_runner *const runners[] = {inline_runner(), run_exported, run_probes_in_cpp,
                                     run_probes_with_fma};
    int count = COUNT_OF(runners);
#ifdef __x86_64__
    count -= !__builtin_cpu_supports("fma");
#endif
    for (int i = 0; i < (on_gpu() ? 1 : count); i++) {
        note_case("runner %d, nesting %d", i, nesting_of(described));
        const size_t mark = lifetime_mark();
        check(runners[i], described);
        release_to(mark);
    }
}
