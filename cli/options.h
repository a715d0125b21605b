// The command line's grammar: what a command accepts, and what the user asked for.
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include "device.h"
#include "distance/sign.h"
#include "io/output.h"
#include "picture/render.h"

enum { MAX_OPERANDS = 2, MAX_RESOLUTION = 4096 };

typedef enum export_table { TABLE_NODES, TABLE_ORDER } export_table;

typedef struct grid_options {
    int resolution; // cells along the longest side
    double padding; // on each side, as a share of the mesh's longest
    double band;    // 0: none
    int slice_axis;
} grid_options;

typedef struct command_options {
    char *operands[MAX_OPERANDS + 1]; // the files after the command, then NULL
    char *inputs[MAX_OPERANDS + 2];   // those and the transform, then NULL
    const char *output;
    char *transform; // a file, or numbers; NULL for none
    device_request device;
    int placement; // a bxw_mpi_placement
    bxw_build_options build;
    bool custom_build; // some option of the build was given
    render_options render;
    grid_options grid;
    sign_request sign;
    double max_distance;
    export_table table; // if it exports
    bool wants_signed, wants_unsigned;
    bool json, compare, exports, help, version;
} command_options;

// Every command takes --help, --version and --output.
typedef enum option_group {
    OPTIONS_TREE = 1,
    OPTIONS_PICTURE = 2,
    OPTIONS_INFO = 4,
    OPTIONS_DISTANCE = 8,
    OPTIONS_GRID = 16,
    OPTIONS_COLLIDE = 32,
    OPTIONS_RANKS = 64,
} option_group;

typedef struct command {
    const char *name;
    const char *synopsis; // what follows the name
    const char *summary;  // one line
    const char *details;  // whole lines
    int min_operands, max_operands;
    unsigned groups; // option_group bits
    bool needs_output;
    const char *default_output; // NULL: standard output
    bool (*run)(const command_options *options, output_file *output);
} command;

// `arguments[0]` is the command's name.
bool options_parse(const command *chosen, int count, char **arguments, command_options *options);

void options_print_help(const command *chosen, FILE *stream);

#endif
