#include "check.h"

#include "checksum.h"
#include "support.h"

#include <math.h>
#include <stdio.h>

// Prime, so that a sample of the scan does not follow its columns.
enum { SAMPLE_STRIDE = 127 };

static bool fail(const cell *result, const char *reason) {
    fprintf(stderr, "FAILED %s on %s: %s\n", result->work->name, result->input->name, reason);
    return false;
}

// Uses a tree of another quality, so that a run on the CPU is not compared with itself.
static array sample_on_cpu(const cell *result) {
    workload work = {.query = result->work->query};
    bool low = result->work->options.quality == BXW_QUALITY_LOW;
    work.options.quality = low ? BXW_QUALITY_MEDIUM : BXW_QUALITY_LOW;
    array vertices = array_on_host(result->input->vertices);
    array faces = array_on_host(result->input->faces);
    array queries = array_on_host(result->input->sets[result->work->set]);
    bxw_view sample = array_view(&queries);
    sample.row_stride *= SAMPLE_STRIDE;
    array answers = workload_answers(&work, queries.row_count / SAMPLE_STRIDE, BXW_DEVICE_CPU);

    bxw_context *context;
    bxw_error error;
    require(bxw_context_create(NULL, &context, &error), &error);
    bxw_tree *tree = build_or_die(context, geometry_of(&vertices, &faces), &work.options);
    workload_query(&work, context, tree, sample, &answers);
    bxw_tree_destroy(tree);
    bxw_context_destroy(context);
    return answers;
}

static bool matches_cpu(const cell *result) {
    array sample = sample_on_cpu(result);
    bool right = true;
    for (int64_t i = 0; right && i < sample.row_count; i++) {
        float answer = answer_at(&result->answers, i * SAMPLE_STRIDE);
        float expected = answer_at(&sample, i);
        if (answer != expected) {
            char reason[128];
            snprintf(reason, sizeof reason, "query %lld gave %.9g, but %.9g on a CPU tree",
                     (long long)i * SAMPLE_STRIDE, answer, expected);
            right = fail(result, reason);
        }
    }
    array_destroy(&sample);
    return right;
}

bool cell_is_right(const cell *result) {
    bxw_error error;
    if (result->work->timed != TIME_QUERY &&
        bxw_tree_validate(result->context, result->tree, &error) != BXW_OK) {
        return fail(result, error.message);
    }
    return answers_are_right(result);
}

bool answers_match(const cell *result, const cell *reference, float tolerance) {
    if (arrays_equal(&result->answers, &reference->answers)) {
        return true;
    }
    for (int64_t i = 0; i < result->answers.row_count; i++) {
        float answer = answer_at(&result->answers, i), expected = answer_at(&reference->answers, i);
        if (answer != expected && !(fabsf(answer - expected) <= tolerance)) {
            char reason[128];
            snprintf(reason, sizeof reason, "query %lld gave %.9g, but %.9g on the other tree",
                     (long long)i, answer, expected);
            return fail(result, reason);
        }
    }
    return true;
}

static bool has_checksum(const cell *result, checksum actual, checksum expected) {
    if (checksums_agree(actual, expected, FOUR_DIGITS)) {
        return true;
    }
    char reason[128];
    snprintf(reason, sizeof reason, "found %.5f with mean %g, but expected %.5f with %g",
             actual.found, actual.mean, expected.found, expected.mean);
    return fail(result, reason);
}

bool checksums_match(const cell *result, const cell *reference) {
    return has_checksum(result, checksum_of(&result->answers, 0, 1, 1),
                        checksum_of(&reference->answers, 0, 1, 1));
}

bool answers_are_right(const cell *result) {
    checksum actual = checksum_of(&result->answers, 0, 1, 1), recorded;
    if (isnan(actual.mean)) {
        return fail(result, "an answer is NaN or was never written");
    }
    if (!checksum_recorded(result->work, result->input->name, &recorded)) {
        return matches_cpu(result);
    }
    return has_checksum(result, actual, recorded);
}
