#include "cell.h"

#include "support.h"

static void build(cell *self, const array *vertices) {
    self->tree = workload_build(self->work, self->context, vertices, &self->input->faces);
}

static void refit(cell *self, const array *vertices) {
    bxw_error error;
    require(bxw_tree_refit(self->context, self->tree, array_view(vertices), vertices->row_count,
                           &error),
            &error);
}

static void query(cell *self) {
    bxw_view queries = array_view(&self->input->sets[self->work->set]);
    workload_query(self->work, self->context, self->tree, queries, &self->answers);
}

static void wait_until_idle(cell *self) {
    bxw_error error;
    require(bxw_context_wait(self->context, &error), &error);
}

// Undoes the timed steps, so that a run which skips its work leaves wrong answers.
static void undo_steps(void *state) {
    cell *self = state;
    if (self->work->timed & TIME_BUILD) {
        bxw_tree_destroy(self->tree);
        self->tree = NULL;
    }
    if (self->work->timed & TIME_REFIT) {
        refit(self, &self->input->doubled_vertices);
    }
    if (self->work->timed & TIME_QUERY) {
        array_poison(&self->answers);
    }
    wait_until_idle(self);
}

static void run_steps(void *state) {
    cell *self = state;
    if (self->work->timed & TIME_BUILD) {
        build(self, &self->input->vertices);
    }
    if (self->work->timed & TIME_REFIT) {
        refit(self, &self->input->vertices);
    }
    if (self->work->timed & TIME_QUERY) {
        query(self);
    }
    wait_until_idle(self);
}

cell cell_run(const workload *work, const scene *input, bxw_context *context) {
    cell self = {.work = work, .input = input, .context = context};
    self.answers = workload_answers(work, input->sets[work->set].row_count, input->device);
    array_poison(&self.answers);
    if (!(work->timed & TIME_BUILD)) {
        build(&self, work->timed & TIME_REFIT ? &input->doubled_vertices : &input->vertices);
    }
    self.ms = median_ms(undo_steps, run_steps, &self);
    if (!(work->timed & TIME_QUERY)) {
        query(&self);
        wait_until_idle(&self);
    }
    array_download(&self.answers);
    return self;
}

void cell_destroy(cell *result) {
    bxw_tree_destroy(result->tree);
    array_destroy(&result->answers);
}
