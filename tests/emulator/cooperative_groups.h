// Stands in for the grid barrier of CUDA's cooperative groups.
#ifndef EMULATOR_COOPERATIVE_GROUPS_H
#define EMULATOR_COOPERATIVE_GROUPS_H

#include "emulator.h"

namespace cooperative_groups {

struct grid_group {
    void sync() const {
        emulator::meet_grid();
    }
};

inline grid_group this_grid() {
    return {};
}

} // namespace cooperative_groups

#endif
