#include "cpu/crew.h"

#include <sched.h>

#include "system.h"

#define GATE_OPEN 0x80000000U

// A build is dozens of short runs, and waking a thread takes longer than many of them. So a thread
// looks for this long before it sleeps.
#define WATCH_MS 0.1

static void relax(void) {
#ifdef __x86_64__
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("isb");
#endif
}

static uint32_t word_of(const bxw_signal *signal) {
    return __atomic_load_n(&signal->word, __ATOMIC_SEQ_CST);
}

// Waits until the signal no longer holds `word`. An idle worker gives way to any thread that needs
// its core.
static void await_change(bxw_signal *signal, uint32_t word, bool idle) {
    enum { LOOKS = 128 };
    for (const double end = bxw_now_ms() + WATCH_MS; bxw_now_ms() < end;) {
        for (int look = 0; look < LOOKS; look++) {
            if (word_of(signal) != word) {
                return;
            }
            relax();
        }
        if (idle) {
            sched_yield();
        }
    }
    __atomic_fetch_add(&signal->sleepers, 1, __ATOMIC_SEQ_CST);
    while (word_of(signal) == word) {
        bxw_sleep_on(&signal->word, word);
    }
    __atomic_fetch_sub(&signal->sleepers, 1, __ATOMIC_SEQ_CST);
}

// Follows a change of the signal's word.
static void wake(const bxw_signal *signal) {
    if (__atomic_load_n(&signal->sleepers, __ATOMIC_SEQ_CST)) {
        bxw_wake_all(&signal->word);
    }
}

static void next_turn(bxw_crew *crew) {
    __atomic_fetch_add(&crew->turn.word, 1, __ATOMIC_SEQ_CST);
    wake(&crew->turn);
}

static void *work(void *argument) {
    bxw_crew *crew = argument;
    const int index = __atomic_add_fetch(&crew->named_count, 1, __ATOMIC_RELAXED);
    for (;;) {
        const uint32_t turn = word_of(&crew->turn);
        if (__atomic_load_n(&crew->closing, __ATOMIC_SEQ_CST)) {
            return NULL;
        }
        if (__atomic_fetch_add(&crew->gate.word, 1, __ATOMIC_SEQ_CST) & GATE_OPEN) {
            crew->part(crew->job, index % crew->part_count);
        }
        if (__atomic_sub_fetch(&crew->gate.word, 1, __ATOMIC_SEQ_CST) == 0) {
            wake(&crew->gate);
        }
        await_change(&crew->turn, turn, true);
    }
}

// A forked child has none of its parent's threads. If the
// system refuses a thread, the others do its share.
static void start_workers(bxw_crew *crew, int64_t process) {
    crew->home = process;
    crew->worker_count = crew->named_count = 0;
    crew->turn = crew->gate = (bxw_signal){0};
    while (crew->worker_count + 1 < crew->thread_count &&
           pthread_create(&crew->workers[crew->worker_count], NULL, work, crew) == 0) {
        crew->worker_count++;
    }
}

void bxw_crew_run(void *user, void (*part)(void *job, int index), void *job, int count) {
    bxw_crew *crew = user;
    // A hold from before a fork is void.
    const int64_t process = bxw_process_id();
    if (__atomic_exchange_n(&crew->holder, process, __ATOMIC_ACQUIRE) == process) {
        part(job, 0);
        return;
    }
    if (crew->home != process) {
        start_workers(crew, process);
    }
    crew->part = part;
    crew->job = job;
    crew->part_count = count;
    __atomic_fetch_or(&crew->gate.word, GATE_OPEN, __ATOMIC_SEQ_CST);
    next_turn(crew);
    part(job, 0);
    __atomic_fetch_and(&crew->gate.word, ~GATE_OPEN, __ATOMIC_SEQ_CST);
    for (uint32_t inside; (inside = word_of(&crew->gate));) {
        await_change(&crew->gate, inside, false);
    }
    __atomic_store_n(&crew->holder, 0, __ATOMIC_RELEASE);
}

void bxw_crew_close(bxw_crew *crew) {
    if (crew->home != bxw_process_id()) {
        return;
    }
    __atomic_store_n(&crew->closing, true, __ATOMIC_SEQ_CST);
    next_turn(crew);
    for (int k = 0; k < crew->worker_count; k++) {
        pthread_join(crew->workers[k], NULL);
    }
}
