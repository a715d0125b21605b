// Runs the threads of one block as fibres of the calling host thread.
#ifndef EMULATOR_BLOCK_H
#define EMULATOR_BLOCK_H

#include "emulator.h"

namespace emulator {

// The caller sets blockIdx, blockDim and gridDim.
void run_block(const Kernel &kernel);

} // namespace emulator

#endif
