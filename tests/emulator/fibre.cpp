// swapcontext makes a system call at every switch, so a context only starts a fibre, and _longjmp
// does the rest. The fortified _longjmp refuses to change stacks.
#undef _FORTIFY_SOURCE

#include "fibre.h"

#include "emulator.h"

#include <sys/mman.h>
#include <ucontext.h>
#include <utility>

namespace emulator {

constexpr size_t STACK_BYTES = size_t{128} << 10;
constexpr size_t GUARD_BYTES = size_t{64} << 10;

void Fibre::prepare(void (*entry)()) {
    pending_entry = entry;
}

void Fibre::switch_to(Fibre &next) {
    if (_setjmp(registers) == 0) {
        next.resume();
    }
}

void Fibre::resume() {
    if (!pending_entry) {
        _longjmp(registers, 1);
    }
    // Stacks that all began at a page's edge would compete for the same cache sets.
    static thread_local size_t started_count;
    const size_t stagger = started_count++ % 64 * 320;
    void *memory = mmap(nullptr, GUARD_BYTES + STACK_BYTES, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
    ucontext_t context;
    if (memory != MAP_FAILED && mprotect(memory, GUARD_BYTES, PROT_NONE) == 0 &&
        getcontext(&context) == 0) {
        context.uc_stack.ss_sp = static_cast<char *>(memory) + GUARD_BYTES;
        context.uc_stack.ss_size = STACK_BYTES - stagger;
        makecontext(&context, std::exchange(pending_entry, nullptr), 0);
        setcontext(&context);
    }
    die("cannot start a fibre");
}

} // namespace emulator
