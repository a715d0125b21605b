#ifndef FILES_ISOLATE_H
#define FILES_ISOLATE_H

#include "formats.h"

// Runs a reader in a child process, so that its crash is only a fault of the input. The reader must
// open the file by its name.
bool isolate_reader(mesh_reader *reader, input_file *input, polygon_mesh *polygons);

#endif
