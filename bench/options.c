#include "options.h"

#include "queries/trial.h"
#include "studies/study.h"
#include "support.h"

#include <getopt.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "usage: boxwood_bench [OPTION...] SCENE_FOLDER...\n"
    "Times and checks each workload on each scene. bench/run.py generates the scenes.\n"
    "  --device cpu|cuda   default: cpu\n"
    "  --workloads A,B     default: all on a GPU; on the CPU, those that have a peer\n"
    "  --study NAME        in place of the workloads: choose, keys, many, huge, instance,\n"
    "                      pairs, open, poses, sizes, memory, machine or growth. With no\n"
    "                      scene, it runs on a generated terrain\n"
    "  --faces N           the size of that terrain\n"
    "  --poses N           the most poses of the study poses; default: 100000\n"
    "  --queries A,B       the batches of the study sizes; default: 1,1000,1000000,100000000\n"
    "  --runs N            at most this many timed runs a median; default: 9\n"
    "  --threads N         default: every core\n"
    "Build options, in place of each workload's own:\n"
    "  --quality NAME, --builder NAME, --layout NAME, --radius N, --bins N,\n"
    "  --leaf-size N, --cost-limit X, --group-size N, --fixed-groups, --pairing auto|off|on\n";

// Each gives NULL past its last name.
static const char *device_name(int index) {
    static const char *const names[] = {[BXW_DEVICE_CPU] = "cpu", [BXW_DEVICE_CUDA] = "cuda", NULL};
    return names[index];
}

static int workload_count(void) {
    int count = 0;
    while (workloads[count].name) {
        count++;
    }
    return count;
}

static const char *workload_name(int index) {
    const int count = workload_count();
    return index < count ? workloads[index].name : queries[index - count].name;
}

static const char *study_name(int index) {
    return studies[index] ? studies[index]->name : NULL;
}

static const char *quality_name(int index) {
    return bxw_quality_name((bxw_quality)index);
}

static const char *builder_name(int index) {
    return bxw_builder_name((bxw_builder)index);
}

static const char *layout_name(int index) {
    return bxw_layout_name((bxw_layout)index);
}

static const char *pairing_name(int index) {
    static const char *const names[] = {"auto", "off", "on", NULL};
    return names[index];
}

static int choose(const char *text, const char *(*name)(int)) {
    char choices[512] = "";
    for (int i = 0; name(i); i++) {
        if (strcmp(text, name(i)) == 0) {
            return i;
        }
        size_t length = strlen(choices);
        snprintf(choices + length, sizeof choices - length, " %s", name(i));
    }
    die("'%s' is none of:%s", text, choices);
}

static uint64_t choose_workloads(char *list) {
    uint64_t chosen = 0;
    while (list) {
        chosen |= (uint64_t)1 << choose(strsep(&list, ","), workload_name);
    }
    return chosen;
}

static int parse_count(const char *text, int most) {
    char *end;
    long count = strtol(text, &end, 10);
    if (*end || count < 1 || count > most) {
        die("'%s' is not a whole number from 1 to %d", text, most);
    }
    return (int)count;
}

static void parse_query_counts(char *list, int *counts) {
    for (int i = 0; i <= MOST_QUERY_COUNTS; i++) {
        if (list && i == MOST_QUERY_COUNTS) {
            die("--queries takes at most %d counts", MOST_QUERY_COUNTS);
        }
        counts[i] = list ? parse_count(strsep(&list, ","), INT_MAX / 2) : 0;
    }
}

static float parse_factor(const char *text) {
    char *end;
    float factor = strtof(text, &end);
    if (*end || !(factor > 0)) {
        die("'%s' is not a number above 0", text);
    }
    return factor;
}

// The library checks the ranges.
static void parse_override(int key, const char *text, bxw_build_options *overrides) {
    switch (key) {
    case 'q':
        overrides->quality = (bxw_quality)choose(text, quality_name);
        break;
    case 'b':
        overrides->builder = (bxw_builder)choose(text, builder_name);
        break;
    case 'l':
        overrides->layout = (bxw_layout)choose(text, layout_name);
        break;
    case 'P':
        overrides->pairing = (bxw_pairing)choose(text, pairing_name);
        break;
    case 'R':
        overrides->search_radius = parse_count(text, INT_MAX);
        break;
    case 'B':
        overrides->bin_count = parse_count(text, INT_MAX);
        break;
    case 'L':
        overrides->max_leaf_size = parse_count(text, INT_MAX);
        break;
    case 'C':
        overrides->cost_limit = parse_factor(text);
        break;
    case 'G':
        overrides->group_size = parse_count(text, INT_MAX);
        break;
    case 'F':
        overrides->fixed_groups = true;
        break;
    default:
        die("see --help");
    }
}

static const struct option known[] = {
    {"device", required_argument, NULL, 'd'},
    {"workloads", required_argument, NULL, 'w'},
    {"study", required_argument, NULL, 's'},
    {"faces", required_argument, NULL, 'f'},
    {"poses", required_argument, NULL, 'p'},
    {"queries", required_argument, NULL, 'Q'},
    {"runs", required_argument, NULL, 'r'},
    {"threads", required_argument, NULL, 't'},
    {"quality", required_argument, NULL, 'q'},
    {"builder", required_argument, NULL, 'b'},
    {"layout", required_argument, NULL, 'l'},
    {"pairing", required_argument, NULL, 'P'},
    {"radius", required_argument, NULL, 'R'},
    {"bins", required_argument, NULL, 'B'},
    {"leaf-size", required_argument, NULL, 'L'},
    {"cost-limit", required_argument, NULL, 'C'},
    {"group-size", required_argument, NULL, 'G'},
    {"fixed-groups", no_argument, NULL, 'F'},
    {"help", no_argument, NULL, 'h'},
    {0},
};

options options_parse(int argc, char **argv) {
    options parsed = {.context = bxw_context_defaults(),
                      .pose_count = 100000,
                      .query_counts = {1, 1000, 1000000, 100000000},
                      .run_count = MOST_RUNS};
    for (int key; (key = getopt_long(argc, argv, "h", known, NULL)) != -1;) {
        switch (key) {
        case 'd':
            parsed.context.device.kind = (bxw_device_kind)choose(optarg, device_name);
            break;
        case 'w':
            parsed.chosen = choose_workloads(optarg);
            break;
        case 's':
            parsed.study = studies[choose(optarg, study_name)];
            break;
        case 'f':
            parsed.face_count = parse_count(optarg, BXW_MAX_FACES);
            break;
        case 'p':
            parsed.pose_count = parse_count(optarg, INT_MAX / 2);
            break;
        case 'Q':
            parse_query_counts(optarg, parsed.query_counts);
            break;
        case 'r':
            parsed.run_count = parse_count(optarg, MOST_RUNS);
            break;
        case 't':
            parsed.context.thread_count = parse_count(optarg, INT16_MAX);
            break;
        case 'h':
            fputs(usage, stdout);
            exit(EXIT_SUCCESS);
        default:
            parse_override(key, optarg, &parsed.overrides);
            parsed.overrides_quality |= key == 'q';
        }
    }
    parsed.folders = argv + optind;
    if (!parsed.chosen) {
        parsed.chosen = parsed.context.device.kind == BXW_DEVICE_CPU
                            ? ((uint64_t)1 << workload_count()) - 1
                            : UINT64_MAX;
    }
    return parsed;
}

bool options_choose(const options *settings, const char *name) {
    return settings->chosen >> choose(name, workload_name) & 1;
}

// No workload sets the pairing or the builders' numbers, so those are the command line's alone.
bxw_build_options with_overrides(bxw_build_options own, const options *settings) {
    bxw_build_options merged = settings->overrides;
    merged.quality = settings->overrides_quality ? merged.quality : own.quality;
    merged.builder = merged.builder != BXW_BUILDER_AUTO ? merged.builder : own.builder;
    merged.layout = merged.layout != BXW_LAYOUT_AUTO ? merged.layout : own.layout;
    merged.fixed_groups |= own.fixed_groups;
    merged.borrow = own.borrow;
    return merged;
}

int options_thread_count(const options *settings) {
    bxw_device_info cpu;
    bxw_error error;
    require(bxw_device_describe((bxw_device){BXW_DEVICE_CPU, 0}, &cpu, &error), &error);
    return settings->context.thread_count ? settings->context.thread_count : cpu.processor_count;
}
