#include "cell.h"

#include "support.h"

static void build(cell *self, const array *vertices) {
    self->tree = build_or_die(self->context, geometry_of(vertices, &self->input->faces),
                              &self->work->options);
}

static void rebuild(cell *self) {
    bxw_geometry geometry = geometry_of(&self->input->vertices, &self->input->faces);
    bxw_error error;
    require(bxw_tree_rebuild(self->context, self->tree, &geometry, self->workspace, &error),
            &error);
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

// Undoes the timed steps, so that a run which skips its work leaves wrong answers.
static void undo_steps(void *state) {
    cell *self = state;
    if (self->work->timed & TIME_BUILD) {
        bxw_tree_destroy(self->tree);
        self->tree = NULL;
    }
    if (self->work->timed & (TIME_REFIT | TIME_REBUILD)) {
        refit(self, &self->input->doubled_vertices);
    }
    if (self->work->timed & TIME_QUERY) {
        array_poison(&self->answers);
    }
    wait_until_idle(self->context);
}

static void run_steps(void *state) {
    cell *self = state;
    if (self->work->timed & TIME_BUILD) {
        build(self, &self->input->vertices);
    }
    if (self->work->timed & TIME_REFIT) {
        refit(self, &self->input->vertices);
    }
    if (self->work->timed & TIME_REBUILD) {
        rebuild(self);
    }
    if (self->work->timed & TIME_QUERY) {
        query(self);
    }
    wait_until_idle(self->context);
}

cell cell_run(const workload *work, const scene *input, bxw_context *context) {
    cell self = {.work = work, .input = input, .context = context};
    self.answers = workload_answers(work, input->sets[work->set].row_count, input->device);
    array_poison(&self.answers);
    if (!(work->timed & TIME_BUILD)) {
        build(&self, work->timed & TIME_REFIT ? &input->doubled_vertices : &input->vertices);
    }
    if (work->timed & TIME_REBUILD) {
        bxw_error error;
        require(bxw_workspace_create(context, self.tree, &self.workspace, &error), &error);
    }
    self.ms = median_ms(undo_steps, run_steps, &self);
    if (!(work->timed & TIME_QUERY)) {
        query(&self);
        wait_until_idle(context);
    }
    array_download(&self.answers);
    return self;
}

cell cell_run_on(const workload *work, const scene *input, bxw_context *context, bxw_tree *tree) {
    cell self = {.work = work, .input = input, .context = context, .tree = tree};
    self.answers = workload_answers(work, input->sets[work->set].row_count, input->device);
    self.ms = median_ms(undo_steps, run_steps, &self);
    array_download(&self.answers);
    self.tree = NULL;
    return self;
}

cell cell_answers(const workload *work, const scene *input, bxw_context *context, bxw_tree *tree) {
    cell self = {.work = work, .input = input, .context = context, .tree = tree};
    self.answers = workload_answers(work, input->sets[work->set].row_count, input->device);
    array_fill(&self.answers, 0xfe);
    query(&self);
    wait_until_idle(context);
    array_download(&self.answers);
    self.tree = NULL;
    return self;
}

void cell_destroy(cell *result) {
    if (result->workspace) {
        bxw_workspace_destroy(result->workspace);
    }
    bxw_tree_destroy(result->tree);
    array_destroy(&result->answers);
}
