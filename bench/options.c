#include "options.h"

#include "support.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "usage: boxwood_bench [OPTION...] SCENE_FOLDER...\n"
    "Times and checks each workload on each scene. bench/run.py generates the scenes.\n"
    "  --device cpu|cuda   default: cpu\n"
    "  --workloads A,B     default: all\n"
    "  --builder NAME      in place of each workload's own\n"
    "  --layout NAME       likewise\n"
    "  --threads N         default: every core\n";

// Each gives NULL past its last name.
static const char *device_name(int index) {
    static const char *const names[] = {[BXW_DEVICE_CPU] = "cpu", [BXW_DEVICE_CUDA] = "cuda", NULL};
    return names[index];
}

static const char *workload_name(int index) {
    return workloads[index].name;
}

static const char *builder_name(int index) {
    return bxw_builder_name((bxw_builder)index);
}

static const char *layout_name(int index) {
    return bxw_layout_name((bxw_layout)index);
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

static int parse_thread_count(const char *text) {
    char *end;
    long count = strtol(text, &end, 10);
    if (*end || count < 1 || count > INT16_MAX) {
        die("'%s' is not a number of threads", text);
    }
    return (int)count;
}

options options_parse(int argc, char **argv) {
    static const struct option known[] = {
        {"device", required_argument, NULL, 'd'},
        {"workloads", required_argument, NULL, 'w'},
        {"builder", required_argument, NULL, 'b'},
        {"layout", required_argument, NULL, 'l'},
        {"threads", required_argument, NULL, 't'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    options parsed = {.context = bxw_context_defaults(), .chosen = UINT64_MAX};
    for (;;) {
        switch (getopt_long(argc, argv, "h", known, NULL)) {
        case -1:
            parsed.folders = argv + optind;
            return parsed;
        case 'd':
            parsed.context.device.kind = (bxw_device_kind)choose(optarg, device_name);
            break;
        case 'w':
            parsed.chosen = choose_workloads(optarg);
            break;
        case 'b':
            parsed.builder = (bxw_builder)choose(optarg, builder_name);
            break;
        case 'l':
            parsed.layout = (bxw_layout)choose(optarg, layout_name);
            break;
        case 't':
            parsed.context.thread_count = parse_thread_count(optarg);
            break;
        case 'h':
            fputs(usage, stdout);
            exit(EXIT_SUCCESS);
        default:
            die("see --help");
        }
    }
}
