// For Linux.
#include "system.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <linux/futex.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "cgroup.h"

int bxw_core_count(void) {
    cpu_set_t cores;
    const int allowed = sched_getaffinity(0, sizeof cores, &cores) == 0
                            ? CPU_COUNT(&cores)
                            : (int)sysconf(_SC_NPROCESSORS_ONLN);
    const int quota = bxw_cgroup_cores("/proc/self/cgroup", "/sys/fs/cgroup");
    return quota < allowed ? quota : allowed;
}

void bxw_prefer_huge_pages(void *start, size_t bytes) {
    (void)madvise(start, bytes, MADV_HUGEPAGE); // only advice
}

void bxw_sleep_on(const uint32_t *word, uint32_t value) {
    syscall(SYS_futex, word, FUTEX_WAIT_PRIVATE, value, NULL);
}

void bxw_wake_all(const uint32_t *word) {
    syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, INT_MAX);
}

int64_t bxw_memory_bytes(void) {
    return (int64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
}

int64_t bxw_process_id(void) {
    return getpid();
}

double bxw_now_ms(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return ((double)time.tv_sec * 1e3) + ((double)time.tv_nsec / 1e6);
}

int bxw_file_size(FILE *file, size_t *bytes) {
    struct stat status;
    if (fstat(fileno(file), &status) != 0) {
        return errno;
    }
    *bytes = (size_t)status.st_size;
    return S_ISREG(status.st_mode) ? 0 : S_ISDIR(status.st_mode) ? EISDIR : ESPIPE;
}

static int fill_and_close(FILE *file, bool (*fill)(void *, FILE *), void *user, bool to_disk) {
    if (!file) {
        return errno;
    }
    const bool filled =
        fill(user, file) && fflush(file) == 0 && (!to_disk || fsync(fileno(file)) == 0);
    const int cause = filled ? 0 : errno ? errno : EIO;
    return fclose(file) != 0 && filled ? errno : cause;
}

// Opens a file under a new name, in the folder of `target`.
static FILE *open_draft(const char *target, char draft[PATH_MAX]) {
    const char *slash = strrchr(target, '/');
    const int folder_length = slash ? (int)(slash + 1 - target) : 0;
    for (unsigned attempt = 0;; attempt++) {
        if (snprintf(draft, PATH_MAX, "%.*s.boxwood-%" PRId64 "-%u", folder_length, target,
                     bxw_process_id(), attempt) >= PATH_MAX) {
            errno = ENAMETOOLONG;
            return NULL;
        }
        FILE *file = fopen(draft, "wbxe");
        if (file || errno != EEXIST) {
            return file;
        }
    }
}

int bxw_file_replace(const char *path, bool (*fill)(void *user, FILE *file), void *user) {
    struct stat status;
    const bool exists = stat(path, &status) == 0;
    if (exists ? !S_ISREG(status.st_mode) : lstat(path, &status) == 0) {
        return fill_and_close(fopen(path, "wbe"), fill, user, false);
    }
    char linked[PATH_MAX];
    if (exists && (access(path, W_OK) != 0 || !realpath(path, linked))) {
        return errno;
    }
    const char *target = exists ? linked : path;
    char draft[PATH_MAX];
    FILE *file = open_draft(target, draft);
    if (!file) {
        return errno;
    }
    if (exists) {
        (void)fchmod(fileno(file), status.st_mode); // some file systems have no modes
    }
    int cause = fill_and_close(file, fill, user, true);
    cause = !cause && rename(draft, target) != 0 ? errno : cause;
    if (cause) {
        (void)remove(draft);
    }
    return cause;
}
