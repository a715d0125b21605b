#include "options.h"

#include "allocate.h"
#include "files/number.h"
#include "program.h"
#include "report.h"

#include <ctype.h>
#include <getopt.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>

// An option with a short form has its letter as its key.
enum { KEY_HELP = 'h', KEY_OUTPUT = 'o' };
enum {
    KEY_VERSION = UCHAR_MAX + 1,
    KEY_JSON,
    KEY_COMPARE,
    KEY_EXPORT,
    KEY_DEVICE,
    KEY_PLACEMENT,
    KEY_MODE,
    KEY_SIZE,
    KEY_SAMPLES,
    KEY_UP,
    KEY_TRANSFORM,
    KEY_SIGNED, // The options of distances are from here on.
    KEY_UNSIGNED,
    KEY_SIGN,
    KEY_MAX_DISTANCE,
    KEY_RESOLUTION,
    KEY_PADDING,
    KEY_BAND,
    KEY_SLICE,
    KEY_QUALITY, // The options of the build are from here on.
    KEY_BUILDER,
    KEY_LAYOUT,
    KEY_PAIRING,
    KEY_RADIUS,
    KEY_BINS,
    KEY_LEAF_SIZE,
    KEY_COST_LIMIT,
    KEY_GROUP_SIZE,
    KEY_FIXED_GROUPS,
};

// The name of each choice in turn, then NULL.
typedef const char *choice_name(int index);

static const char *builder_name(int index) {
    return bxw_builder_name((bxw_builder)index);
}

static const char *layout_name(int index) {
    return bxw_layout_name((bxw_layout)index);
}

static const char *quality_name(int index) {
    return bxw_quality_name((bxw_quality)index);
}

static const char *pairing_name(int index) {
    return (const char *[]){"auto", "off", "on", NULL}[index];
}

static const char *placement_name(int index) {
    return (const char *[]){"auto", "replicate", "curve", NULL}[index];
}

static const char *table_name(int index) {
    return (const char *[]){"nodes", "order", NULL}[index];
}

static const char *mode_name(int index) {
    return (const char *[]){"ao", "depth", "normals", "heat", NULL}[index];
}

static const char *up_name(int index) {
    return (const char *[]){"x", "y", "z", "-x", "-y", "-z", NULL}[index];
}

static const char *axis_name(int index) {
    return index < 3 ? up_name(index) : NULL;
}

static const char *sign_name(int index) {
    return (const char *[]){"auto", "winding", "side", NULL}[index];
}

typedef struct option_spec {
    int key;
    unsigned groups; // that take it; 0: every command
    const char *name;
    const char *value;    // how the help shows it; NULL for a flag or a choice
    choice_name *choices; // NULL unless it is a choice
    const char *help;
} option_spec;

static const option_spec SPECS[] = {
    {KEY_OUTPUT, 0, "output", "FILE", NULL, "write to FILE; - is standard output"},
    {KEY_JSON, OPTIONS_INFO | OPTIONS_COLLIDE, "json", NULL, NULL, "write JSON"},
    {KEY_COMPARE, OPTIONS_INFO, "compare", NULL, NULL, "time every kind of tree on this mesh"},
    {KEY_EXPORT, OPTIONS_INFO, "export", NULL, table_name, "write that table of the tree"},
    {KEY_MODE, OPTIONS_PICTURE, "mode", NULL, mode_name, "what to show (default: ao)"},
    {KEY_SIZE, OPTIONS_PICTURE, "size", "WxH", NULL, "pixels; N is NxN (default: 800x600)"},
    {KEY_SAMPLES, OPTIONS_PICTURE, "samples", "N", NULL, "occlusion rays a pixel (default: 32)"},
    {KEY_UP, OPTIONS_PICTURE, "up", NULL, up_name, "the axis that points up (default: y)"},
    {KEY_SIGNED, OPTIONS_DISTANCE, "signed", NULL, NULL, "negative inside, or behind a sheet"},
    {KEY_UNSIGNED, OPTIONS_GRID, "unsigned", NULL, NULL, "distances without a sign"},
    {KEY_SIGN, OPTIONS_DISTANCE | OPTIONS_GRID, "sign", NULL, sign_name,
     "auto, the default, is side for a sheet and else winding"},
    {KEY_MAX_DISTANCE, OPTIONS_DISTANCE, "max-distance", "D", NULL, "look no further than D"},
    {KEY_TRANSFORM, OPTIONS_DISTANCE | OPTIONS_COLLIDE, "transform", "MATRIX", NULL,
     "4x4 or 3x4, by rows: a file, or the numbers"},
    {KEY_RESOLUTION, OPTIONS_GRID, "resolution", "N", NULL,
     "cells along the longest side (default: 128)"},
    {KEY_PADDING, OPTIONS_GRID, "padding", "X", NULL,
     "a margin of X times the mesh's longest side (default: 0.1)"},
    {KEY_BAND, OPTIONS_GRID, "band", "D", NULL, "clamp distances to D, which is much faster"},
    {KEY_SLICE, OPTIONS_GRID, "slice", NULL, axis_name,
     "the axis that the picture cuts (default: z)"},
    {KEY_DEVICE, OPTIONS_TREE, "device", DEVICE_CHOICES, NULL,
     "auto, the default, is a GPU if one is usable"},
    {KEY_PLACEMENT, OPTIONS_RANKS, "placement", NULL, placement_name,
     "all of the mesh on each rank, or a share; auto: all if it fits"},
    {KEY_QUALITY, OPTIONS_TREE, "quality", NULL, quality_name,
     "low builds fastest, high queries fastest (default: medium)"},
    {KEY_BUILDER, OPTIONS_TREE, "builder", NULL, builder_name, "auto follows the quality"},
    {KEY_LAYOUT, OPTIONS_TREE, "layout", NULL, layout_name, "auto follows the quality"},
    {KEY_PAIRING, OPTIONS_TREE, "pairing", NULL, pairing_name,
     "build on pairs of triangles; auto follows the builder"},
    {KEY_RADIUS, OPTIONS_TREE, "radius", "N", NULL, "ploc: search 1 to 64 neighbours on each side"},
    {KEY_BINS, OPTIONS_TREE, "bins", "N", NULL, "sah: 2 to 128 bins"},
    {KEY_LEAF_SIZE, OPTIONS_TREE, "leaf-size", "N", NULL,
     "at most 1 to 16 triangles a leaf; 1 to 3 if wide"},
    {KEY_COST_LIMIT, OPTIONS_TREE, "cost-limit", "X", NULL,
     "split a leaf if that costs under X times as much"},
    {KEY_GROUP_SIZE, OPTIONS_TREE, "group-size", "N", NULL,
     "layered: at most 2 to 8 children a node"},
    {KEY_FIXED_GROUPS, OPTIONS_TREE, "fixed-groups", NULL, NULL,
     "layered: always that many children"},
    {KEY_HELP, 0, "help", NULL, NULL, "show this help"},
    {KEY_VERSION, 0, "version", NULL, NULL, "show the version"},
};

static bool accepts(const command *chosen, const option_spec *spec) {
    return !spec->groups || ((chosen->groups | PROGRAM.groups) & spec->groups);
}

typedef struct value_text {
    char text[128];
} value_text;

static value_text describe_value(const option_spec *spec) {
    value_text value = {0};
    snprintf(value.text, sizeof value.text, "%s", spec->value ? spec->value : "");
    for (int i = 0; spec->choices && spec->choices(i); i++) {
        size_t used = strlen(value.text);
        snprintf(value.text + used, sizeof value.text - used, "%s%s", i ? "|" : "",
                 spec->choices(i));
    }
    return value;
}

void options_print_help(const command *chosen, FILE *stream) {
    enum { NAME_WIDTH = 22 };
    fprintf(stream, "Usage: %s %s [OPTIONS]%s\n\n%s.\n%s\nOptions:\n", PROGRAM.name, chosen->name,
            chosen->synopsis, chosen->summary, chosen->details);
    for (const option_spec *spec = SPECS; spec < SPECS + COUNT_OF(SPECS); spec++) {
        if (accepts(chosen, spec)) {
            fprintf(stream, spec->key <= UCHAR_MAX ? "  -%c, " : "      ", spec->key);
            int width = fprintf(stream, "--%s %s", spec->name, describe_value(spec).text);
            if (width > NAME_WIDTH) {
                fputs("\n      ", stream);
                width = 0;
            }
            fprintf(stream, "%*s %s\n", NAME_WIDTH - width, "", spec->help);
        }
    }
}

static bool refuse_choice(const option_spec *spec, const char *text) {
    return FAIL("--%s cannot be \"%s\"; choose from %s", spec->name, text,
                describe_value(spec).text);
}

// Reads a whole number from `least` to `most`. Returns its end, or NULL.
static const char *read_integer(const char *text, int least, int most, int *value) {
    char *end = NULL;
    long number = strtol(text, &end, 10);
    *value = (int)number;
    return isdigit((unsigned char)*text) && number >= least && number <= most ? end : NULL;
}

static bool is_integer(const char *text, int least, int most, int *value) {
    const char *end = read_integer(text, least, most, value);
    return end && !*end;
}

static bool parse_device(const char *text, device_request *request) {
    *request = (device_request){.automatic = strcmp(text, "auto") == 0};
    if (request->automatic || strcmp(text, "cpu") == 0) {
        return true;
    }
    request->device.kind = BXW_DEVICE_CUDA;
    request->numbered = strncmp(text, "cuda:", 5) == 0;
    return strcmp(text, "cuda") == 0 ||
           (request->numbered && is_integer(text + 5, 0, INT_MAX, &request->device.index));
}

static bool parse_size(const char *text, render_options *render) {
    const char *end = read_integer(text, 1, RENDER_MAX_SIDE, &render->width);
    render->height = render->width;
    return end &&
           (!*end || (*end == 'x' && is_integer(end + 1, 1, RENDER_MAX_SIDE, &render->height)));
}

// The library knows the ranges, but would take 0 for "the default".
static bool parse_count(const option_spec *spec, const char *text, int *count) {
    return is_integer(text, 1, INT_MAX, count) ||
           FAIL("--%s cannot be \"%s\"; give a whole number (%s)", spec->name, text, spec->help);
}

static bool parse_factor(const option_spec *spec, const char *text, float *factor) {
    double value = 0;
    bool is_number = number_parse(text, &value);
    *factor = (float)value;
    return (is_number && *factor > 0) ||
           FAIL("--%s cannot be \"%s\"; give a number above 0", spec->name, text);
}

static bool apply_to_build(const option_spec *spec, const char *text, int choice,
                           bxw_build_options *build) {
    switch (spec->key) {
    case KEY_RADIUS:
        return parse_count(spec, text, &build->search_radius);
    case KEY_BINS:
        return parse_count(spec, text, &build->bin_count);
    case KEY_LEAF_SIZE:
        return parse_count(spec, text, &build->max_leaf_size);
    case KEY_GROUP_SIZE:
        return parse_count(spec, text, &build->group_size);
    case KEY_COST_LIMIT:
        return parse_factor(spec, text, &build->cost_limit);
    case KEY_QUALITY:
        build->quality = (bxw_quality)choice;
        break;
    case KEY_BUILDER:
        build->builder = (bxw_builder)choice;
        break;
    case KEY_LAYOUT:
        build->layout = (bxw_layout)choice;
        break;
    case KEY_PAIRING:
        build->pairing = (bxw_pairing)choice;
        break;
    default:
        build->fixed_groups = true;
    }
    return true;
}

static bool parse_length(const option_spec *spec, const char *text, bool may_be_zero,
                         double *length) {
    return (number_parse(text, length) && isfinite(*length) &&
            (may_be_zero ? *length >= 0 : *length > 0)) ||
           FAIL("--%s cannot be \"%s\"; give a number %s", spec->name, text,
                may_be_zero ? "from 0 up" : "above 0");
}

static bool apply_to_distances(const option_spec *spec, const char *text, int choice,
                               command_options *options) {
    switch (spec->key) {
    case KEY_MAX_DISTANCE:
        return parse_length(spec, text, true, &options->max_distance);
    case KEY_PADDING:
        return parse_length(spec, text, true, &options->grid.padding);
    case KEY_BAND:
        return parse_length(spec, text, false, &options->grid.band);
    case KEY_RESOLUTION:
        return is_integer(text, 1, MAX_RESOLUTION, &options->grid.resolution) ||
               FAIL("--resolution cannot be \"%s\"; give 1 to %d", text, MAX_RESOLUTION);
    case KEY_SLICE:
        options->grid.slice_axis = choice;
        break;
    case KEY_UNSIGNED:
        options->wants_unsigned = true;
        break;
    case KEY_SIGN:
        options->sign = (sign_request)choice;
        options->wants_signed = true;
        break;
    default:
        options->wants_signed = true;
    }
    return true;
}

static bool apply(const option_spec *spec, char *text, command_options *options) {
    int choice = 0;
    while (spec->choices && strcmp(spec->choices(choice), text) != 0) {
        if (!spec->choices(++choice)) {
            return refuse_choice(spec, text);
        }
    }
    if (spec->key >= KEY_QUALITY) {
        options->custom_build = true;
        return apply_to_build(spec, text, choice, &options->build);
    }
    if (spec->key >= KEY_SIGNED) {
        return apply_to_distances(spec, text, choice, options);
    }
    switch (spec->key) {
    case KEY_DEVICE:
        return parse_device(text, &options->device) || refuse_choice(spec, text);
    case KEY_SIZE:
        return parse_size(text, &options->render) ||
               FAIL("--size cannot be \"%s\"; give WIDTHxHEIGHT, each from 1 to %d", text,
                    RENDER_MAX_SIDE);
    case KEY_SAMPLES:
        return is_integer(text, 1, RENDER_MAX_SAMPLES, &options->render.samples) ||
               FAIL("--samples cannot be \"%s\"; give 1 to %d", text, RENDER_MAX_SAMPLES);
    case KEY_OUTPUT:
        options->output = text;
        break;
    case KEY_TRANSFORM:
        options->transform = text;
        break;
    case KEY_EXPORT:
        options->exports = true;
        options->table = (export_table)choice;
        break;
    case KEY_PLACEMENT:
        options->placement = choice;
        break;
    case KEY_MODE:
        options->render.mode = (render_mode)choice;
        break;
    case KEY_UP:
        options->render.up = (up_axis)choice;
        break;
    default:
        options->json |= spec->key == KEY_JSON;
        options->compare |= spec->key == KEY_COMPARE;
        options->help |= spec->key == KEY_HELP;
        options->version |= spec->key == KEY_VERSION;
    }
    return true;
}

// The library's message starts with the field that it refuses; the user knows it by its option.
static bool refuse_build(const char *message) {
    static const char *const names[][2] = {
        {"search_radius", "radius"},    {"bin_count", "bins"},
        {"max_leaf_size", "leaf-size"}, {"cost_limit", "cost-limit"},
        {"group_size", "group-size"},   {"fixed_groups", "fixed-groups"},
        {"pairing", "pairing"},
    };
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        size_t length = strlen(names[i][0]);
        if (strncmp(message, names[i][0], length) == 0) {
            return FAIL("--%s%s", names[i][1], message + length);
        }
    }
    return FAIL("%s", message);
}

// The library alone knows which options go together. An empty mesh asks it before any file is read;
// a failure of another kind is left for the command to meet.
static bool check_build(const bxw_build_options *build) {
    bxw_context *context = NULL;
    bxw_tree *tree = NULL;
    bxw_error error;
    bool refused =
        bxw_context_create(NULL, &context, NULL) == BXW_OK &&
        bxw_tree_build(context, &(bxw_geometry){0}, build, &tree, &error) == BXW_ERROR_ARGUMENT;
    bxw_tree_destroy(tree);
    bxw_context_destroy(context);
    return !refused || refuse_build(error.message);
}

static bool take_operands(const command *chosen, int count, char **operands,
                          command_options *options) {
    if (count < chosen->min_operands || count > chosen->max_operands) {
        return FAIL("too %s files; usage: %s %s%s", count < chosen->min_operands ? "few" : "many",
                    PROGRAM.name, chosen->name, chosen->synopsis);
    }
    if (options->transform && count < 2) {
        return FAIL("--transform moves the second file, but there is only one");
    }
    for (int i = 0; i < count; i++) {
        options->operands[i] = options->inputs[i] = operands[i];
    }
    options->inputs[count] = options->transform;
    int standard_count = 0;
    for (char **input = options->inputs; *input; input++) {
        standard_count += strcmp(*input, "-") == 0;
    }
    if (standard_count > 1) {
        return FAIL("only one file can be standard input");
    }
    return options->output || !chosen->needs_output || FAIL("%s needs -o FILE", chosen->name);
}

bool options_parse(const command *chosen, int count, char **arguments, command_options *options) {
    *options = (command_options){
        .output = chosen->default_output,
        .device = {.automatic = true},
        .build = bxw_build_defaults(),
        .render = {.mode = RENDER_AO, .width = 800, .height = 600, .samples = 32, .up = UP_Y},
        .grid = {.resolution = 128, .padding = 0.1, .slice_axis = 2},
        .max_distance = INFINITY,
    };
    struct option accepted[COUNT_OF(SPECS) + 1] = {0};
    struct option *next = accepted;
    for (const option_spec *spec = SPECS; spec < SPECS + COUNT_OF(SPECS); spec++) {
        if (accepts(chosen, spec)) {
            int argument = spec->value || spec->choices ? required_argument : no_argument;
            *next++ = (struct option){spec->name, argument, NULL, spec->key};
        }
    }
    arguments[0] = "boxwood"; // getopt_long starts its messages with this.
    for (int key = 0; (key = getopt_long(count, arguments, "ho:", accepted, NULL)) != -1;) {
        if (key == '?') {
            return false;
        }
        const option_spec *spec = SPECS;
        while (spec->key != key) {
            spec++;
        }
        if (!apply(spec, optarg, options)) {
            return false;
        }
    }
    if (options->exports && (options->json || options->compare)) {
        return FAIL("--export writes a table, so it goes with neither --json nor --compare");
    }
    if (options->wants_signed && options->wants_unsigned) {
        return FAIL("give --sign or --unsigned, not both");
    }
    return options->help || options->version ||
           (take_operands(chosen, count - optind, arguments + optind, options) &&
            (!options->custom_build || check_build(&options->build)));
}
