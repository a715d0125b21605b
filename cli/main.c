#include "commands/commands.h"
#include "program.h"

static const command *const COMMANDS[] = {
    &INFO_COMMAND,    &RENDER_COMMAND, &RAYCAST_COMMAND, &DISTANCE_COMMAND, &SDF_COMMAND,
    &COLLIDE_COMMAND, &BUILD_COMMAND,  &DEVICES_COMMAND, &DEMO_COMMAND,     NULL,
};

const program PROGRAM = {
    .name = "boxwood",
    .summary = "Ray, distance and collision queries on triangle meshes, on the GPU or the CPU",
    .commands = COMMANDS,
};

int main(int argc, char **argv) {
    return program_run(argc, argv);
}
