#include "io/output.h"

#include "allocate.h"
#include "report.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

// Global, for the signal handler. An empty one is free.
static char temporary_paths[MAX_OPEN_OUTPUTS][PATH_MAX + sizeof ".XXXXXX"];

static void discard_and_die(int signal_number) {
    for (int i = 0; i < MAX_OPEN_OUTPUTS; i++) {
        unlink(temporary_paths[i]);
    }
    signal(signal_number, SIG_DFL);
    raise(signal_number);
}

static void discard_on_signals(void) {
    static const int signals[] = {SIGHUP, SIGINT, SIGTERM};
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        // A signal that nohup or the shell has turned off stays off.
        if (signal(signals[i], discard_and_die) == SIG_IGN) {
            signal(signals[i], SIG_IGN);
        }
    }
}

bool output_fail(const output_file *output) {
    return FAIL("cannot write %s: %s", output->name, strerror(errno));
}

// Whether `path` is `file`, where "-" stands for `descriptor`.
static bool is_same_file(const struct stat *file, const char *path, int descriptor) {
    struct stat other;
    int status = strcmp(path, "-") == 0 ? fstat(descriptor, &other) : stat(path, &other);
    return status == 0 && other.st_dev == file->st_dev && other.st_ino == file->st_ino;
}

static bool open_temporary(output_file *output, mode_t mode) {
    int slot = 0;
    while (slot < MAX_OPEN_OUTPUTS - 1 && *temporary_paths[slot]) {
        slot++;
    }
    output->temporary = temporary_paths[slot];
    output->is_file = true;
    snprintf(output->temporary, sizeof temporary_paths[slot], "%s.XXXXXX", output->target);
    discard_on_signals();
    int descriptor = mkstemp(output->temporary);
    if (descriptor < 0) {
        return output_fail(output);
    }
    fchmod(descriptor, mode); // Some file systems have no modes, which is no reason to stop.
    output->stream = fdopen(descriptor, "w+b");
    if (!output->stream) {
        output_fail(output);
        close(descriptor);
        unlink(output->temporary);
    }
    return output->stream != NULL;
}

static bool open_in_place(output_file *output) {
    output->stream = fopen(output->name, output->is_file ? "w+b" : "wb");
    return output->stream || output_fail(output);
}

static bool open_new(output_file *output) {
    struct stat link;
    if (lstat(output->name, &link) == 0 || errno != ENOENT || !*output->name) {
        output->is_file = true;
        return open_in_place(output); // A link to nothing yet, or a name that fopen explains.
    }
    snprintf(output->target, sizeof output->target, "%s", output->name);
    mode_t mask = umask(0);
    umask(mask);
    return open_temporary(output, 0666 & ~mask);
}

bool output_open(output_file *output, const char *path, char *const *inputs) {
    // A closed pipe or a file size limit then shows as a failed write, which gets a message.
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);

    bool standard = !path || strcmp(path, "-") == 0;
    *output = (output_file){.name = standard ? "standard output" : path};
    struct stat file;
    if ((standard ? fstat(STDOUT_FILENO, &file) : stat(path, &file)) != 0) {
        return standard ? output_fail(output) : open_new(output);
    }
    for (; S_ISREG(file.st_mode) && *inputs; inputs++) {
        if (is_same_file(&file, *inputs, STDIN_FILENO)) {
            return FAIL("%s is also an input; write the result somewhere else", output->name);
        }
    }
    if (standard || is_same_file(&file, "-", STDOUT_FILENO)) {
        output->stream = stdout;
        return true;
    }
    if (!S_ISREG(file.st_mode)) {
        return open_in_place(output);
    }
    // Renaming would replace a read-only file, and a link in place of the file that it names.
    if (access(path, W_OK) != 0 || !realpath(path, output->target)) {
        return output_fail(output);
    }
    return open_temporary(output, file.st_mode & 0777);
}

bool output_has_suffix(const output_file *output, const char *suffix) {
    const char *own = strrchr(output->name, '.');
    return own && strcasecmp(own, suffix) == 0;
}

bool output_write(output_file *output, const void *data, size_t bytes) {
    return fwrite(data, 1, bytes, output->stream) == bytes || output_fail(output);
}

bool output_require_file(const output_file *output) {
    return output->is_file ||
           FAIL("cannot write %s: this format needs a regular file, not a pipe or a device",
                output->name);
}

bool output_seek(output_file *output, off_t offset, int origin) {
    return fseeko(output->stream, offset, origin) == 0 || output_fail(output);
}

bool output_flush(output_file *output) {
    return (fflush(output->stream) == 0 && !ferror(output->stream)) || output_fail(output);
}

bool output_close(output_file *output, bool complete) {
    // A file reaches the disk before it takes the place of the old one.
    bool written = !ferror(output->stream) &&
                   (!complete || !output->temporary ||
                    (fflush(output->stream) == 0 && fsync(fileno(output->stream)) == 0));
    written = fclose(output->stream) == 0 && written;
    bool kept = complete && (written || output_fail(output));
    if (output->temporary) {
        kept = kept && (rename(output->temporary, output->target) == 0 || output_fail(output));
        if (!kept) {
            unlink(output->temporary);
        }
        *output->temporary = '\0';
    }
    return kept;
}
