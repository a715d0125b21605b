#include "io/output.h"

#include "buffer.h"
#include "report.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

// Global, for the signal handler.
static char temporary_path[PATH_MAX + sizeof ".XXXXXX"];

static void discard_and_die(int signal_number) {
    unlink(temporary_path);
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

static bool cannot_write(const output_file *output) {
    return FAIL("cannot write %s: %s", output->name, strerror(errno));
}

// Whether `path` is `file`, where "-" stands for `descriptor`.
static bool is_same_file(const struct stat *file, const char *path, int descriptor) {
    struct stat other;
    int status = strcmp(path, "-") == 0 ? fstat(descriptor, &other) : stat(path, &other);
    return status == 0 && other.st_dev == file->st_dev && other.st_ino == file->st_ino;
}

static bool open_temporary(output_file *output, mode_t mode) {
    snprintf(temporary_path, sizeof temporary_path, "%s.XXXXXX", output->target);
    discard_on_signals();
    int descriptor = mkstemp(temporary_path);
    if (descriptor < 0) {
        return cannot_write(output);
    }
    fchmod(descriptor, mode); // Some file systems have no modes, which is no reason to stop.
    output->stream = fdopen(descriptor, "wb");
    if (!output->stream) {
        cannot_write(output);
        close(descriptor);
        unlink(temporary_path);
    }
    return output->stream != NULL;
}

static bool open_in_place(output_file *output) {
    output->stream = fopen(output->name, "wb");
    return output->stream || cannot_write(output);
}

static bool open_new(output_file *output) {
    struct stat link;
    if (lstat(output->name, &link) == 0 || errno != ENOENT || !*output->name) {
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
        return standard ? cannot_write(output) : open_new(output);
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
        return cannot_write(output);
    }
    return open_temporary(output, file.st_mode & 0777);
}

bool output_write(output_file *output, const void *data, size_t bytes) {
    return fwrite(data, 1, bytes, output->stream) == bytes || cannot_write(output);
}

bool output_close(output_file *output, bool complete) {
    bool written = !ferror(output->stream);
    written = fclose(output->stream) == 0 && written;
    bool kept = complete && (written || cannot_write(output));
    if (*output->target) {
        kept = kept && (rename(temporary_path, output->target) == 0 || cannot_write(output));
        if (!kept) {
            unlink(temporary_path);
        }
    }
    return kept;
}
