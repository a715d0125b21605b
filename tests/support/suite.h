// Declaring tests, the device that they run on, and the lifetime of what they make.
#ifndef TESTS_SUITE_H
#define TESTS_SUITE_H

#include <boxwood/boxwood.h>

// cmocka.h needs these first.
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>
#include <stdlib.h>

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof *(array)))

typedef struct suite_state {
    bool small;                          // for the emulator and compute-sanitizer
    unsigned seed;                       // of this round
    bxw_context_options context_options; // the device under test; on a GPU, a non-blocking stream
    bxw_context *context;                // made from those
    bxw_build_options build_options;     // the tree under test
} suite_state;

extern suite_state suite;

static inline bool on_gpu(void) {
    return suite.context_options.device.kind == BXW_DEVICE_CUDA;
}

static inline bool is_compact(void) {
    return suite.build_options.layout == BXW_LAYOUT_COMPACT;
}

static inline int sized(int small, int full) {
    return suite.small ? small : full;
}

// ---- Tests. Each run starts from the same random seed, unless given another.

// Without these, a test runs on any device, for four trees that have each builder and layout once.
enum test_scope {
    CPU_ONLY = 1,
    GPU_ONLY = 2,
    ONE_TREE = 4,   // the tree does not matter, or the test chooses its own
    EVERY_TREE = 8, // every builder with every layout, high quality, and both schedules of PLOC
};

void register_test(const char *file, const char *name, unsigned scope, void (*body)(void));

#define TEST_ON(scope, name)                                                                       \
    static void name(void);                                                                        \
    __attribute__((constructor)) static void register_##name(void) {                               \
        register_test(__FILE__, #name, scope, name);                                               \
    }                                                                                              \
    static void name(void)
#define TEST(name) TEST_ON(0, name)

// ---- Assertions

// A failed assertion leaves the test, which cmocka's header does not tell an analyser.
#undef assert_true
#define assert_true(condition)                                                                     \
    ((condition) ? (void)0 : (_assert_true(0, #condition, __FILE__, __LINE__), abort()))

// Names the case that a loop has reached. It is printed if the test then fails.
__attribute__((format(printf, 1, 2))) void note_case(const char *format, ...);
const char *noted_case(void);

// Where the library's calls leave their message. Only the main thread may use it.
extern bxw_error last_error;

void check_status(bxw_status status, bxw_status expected, const char *words, const char *file,
                  int line);
void check_near(double value, double expected, double tolerance, const char *file, int line);

#define assert_ok(call) check_status(call, BXW_OK, "", __FILE__, __LINE__)
// The call, given &last_error, must fail with this status and these words in its message.
#define assert_fails(call, status, words) check_status(call, status, words, __FILE__, __LINE__)
// A NaN is near nothing.
#define assert_near(value, expected, tolerance)                                                    \
    check_near(value, expected, tolerance, __FILE__, __LINE__)
#define assert_exactly(value, expected) assert_near(value, expected, 0)
// Within four roundings to float32.
#define assert_close(value, expected) assert_near(value, expected, 0x1p-22 * (expected))

// ---- Lifetimes. What a test makes is released when it ends, in reverse order, even if it fails.

void *defer(void (*release)(void *), void *object);
// Zeroed memory.
void *scratch(size_t count, size_t size);
// A loop releases what one round made by returning to a mark.
size_t lifetime_mark(void);
void release_to(size_t mark);

#endif
