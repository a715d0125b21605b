// A stack that a host thread can leave and come back to.
#ifndef EMULATOR_FIBRE_H
#define EMULATOR_FIBRE_H

#include <csetjmp>

namespace emulator {

class Fibre {
  public:
    // The first switch to this fibre calls `entry`, which must not return. A fibre that is never
    // prepared stands for the host thread's own stack.
    void prepare(void (*entry)());
    // Leaves this fibre, the running one, until something switches back to it.
    void switch_to(Fibre &next);

  private:
    [[noreturn]] void resume();

    std::jmp_buf registers;
    void (*pending_entry)() = nullptr;
};

} // namespace emulator

#endif
