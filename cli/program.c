#include "program.h"

#include "report.h"

#include <stdlib.h>

enum { EXIT_USAGE = 2 };

static void print_overview(FILE *stream) {
    fprintf(stream, "Usage: %s COMMAND [OPTIONS] [FILES]\n\n%s.\n\nCommands:\n", PROGRAM.name,
            PROGRAM.summary);
    for (const command *const *each = PROGRAM.commands; *each; each++) {
        int width = fprintf(stream, "  %s%s", (*each)->name, (*each)->synopsis);
        fprintf(stream, "%*s%s\n", 27 - width, "", (*each)->summary);
    }
    fprintf(stream,
            "\nA mesh is PLY, OBJ, STL, OFF, glTF, any that assimp reads, or a saved tree.\n"
            "A file named - is standard input.\n"
            "'%s COMMAND --help' lists a command's options, such as --device and -o.\n"
            "'%s --version' shows the version.\n",
            PROGRAM.name, PROGRAM.name);
}

// Prints the version, or else the help of a command, or of the program if it is NULL.
static int explain(const command *chosen, bool version) {
    output_file output;
    if (!output_open(&output, NULL, (char *[]){NULL})) {
        return EXIT_FAILURE;
    }
    if (version) {
        fputs("boxwood " BXW_VERSION "\n", output.stream);
    } else if (chosen) {
        options_print_help(chosen, output.stream);
    } else {
        print_overview(output.stream);
    }
    return output_close(&output, true) ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int run(const command *chosen, int count, char **arguments) {
    command_options options;
    if (!options_parse(chosen, count, arguments, &options)) {
        report("see '%s %s --help'", PROGRAM.name, chosen->name);
        return EXIT_USAGE;
    }
    if (options.help || options.version) {
        return explain(chosen, options.version);
    }
    // The output opens first, so that a bad name does not show only after long work.
    output_file output;
    bool ok = output_open(&output, options.output, options.inputs) &&
              output_close(&output, chosen->run(&options, &output));
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}

int program_run(int argc, char **argv) {
    if (argc < 2) {
        print_overview(stderr);
        return EXIT_USAGE;
    }
    const char *name = argv[1];
    for (const command *const *each = PROGRAM.commands; *each; each++) {
        if (strcmp(name, (*each)->name) == 0) {
            return run(*each, argc - 1, argv + 1);
        }
    }
    bool version = strcmp(name, "--version") == 0;
    if (version || strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0) {
        return explain(NULL, version);
    }
    report("\"%s\" is not a command%s\n", name,
           *name == '-' ? "; options go after the command" : "");
    print_overview(stderr);
    return EXIT_USAGE;
}
