#ifndef CLI_COMMANDS_COMMANDS_H
#define CLI_COMMANDS_COMMANDS_H

#include "options.h"

extern const command INFO_COMMAND, BUILD_COMMAND, DEVICES_COMMAND;
extern const command RAYCAST_COMMAND, DISTANCE_COMMAND;
extern const command SDF_COMMAND, COLLIDE_COMMAND;
extern const command RENDER_COMMAND, DEMO_COMMAND;

#endif
