#include "isolate.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

// What the child sends first. The contents of the three buffers follow.
typedef struct child_reply {
    bxw_error error;
    polygon_mesh polygons;
} child_reply;

static bool send_buffer(FILE *stream, const byte_buffer *buffer) {
    return buffer->bytes == 0 || fwrite(buffer->data, buffer->bytes, 1, stream) == 1;
}

static bool receive_buffer(FILE *stream, size_t bytes, byte_buffer *buffer) {
    return bytes == 0 || (buffer_extend(buffer, bytes) && fread(buffer->data, bytes, 1, stream));
}

static _Noreturn void run_child(mesh_reader *reader, input_file *input, int descriptor) {
    // A crash is expected here, so it leaves neither a core nor a message.
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    FILE *stream = fdopen(fcntl(descriptor, F_DUPFD, STDERR_FILENO + 1), "wb");
    close(STDERR_FILENO);
    child_reply reply = {0};
    input_status(input, reader(input, &reply.polygons), &reply.error);
    const polygon_mesh *mesh = &reply.polygons;
    bool sent = stream && fwrite(&reply, sizeof reply, 1, stream) == 1 &&
                send_buffer(stream, &mesh->vertices) && send_buffer(stream, &mesh->corners) &&
                send_buffer(stream, &mesh->face_sizes) && fflush(stream) == 0;
    _exit(!sent);
}

static bool receive(FILE *stream, input_file *input, polygon_mesh *polygons) {
    child_reply reply;
    bool ok = fread(&reply, sizeof reply, 1, stream) == 1;
    if (ok && reply.error.status != BXW_OK) {
        input->failed = true;
        input->error = reply.error;
        return false;
    }
    const polygon_mesh *sent = &reply.polygons;
    ok = ok && receive_buffer(stream, sent->vertices.bytes, &polygons->vertices) &&
         receive_buffer(stream, sent->corners.bytes, &polygons->corners) &&
         receive_buffer(stream, sent->face_sizes.bytes, &polygons->face_sizes);
    polygons->is_float32 = ok && sent->is_float32;
    if (ferror(stream)) {
        return INPUT_FAIL(input, "%s", strerror(errno));
    }
    if (!ok && feof(stream)) {
        return INPUT_FAIL(input, "its reader crashed; the file is damaged, or too large");
    }
    return ok;
}

bool isolate_reader(mesh_reader *reader, input_file *input, polygon_mesh *polygons) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) {
        return INPUT_FAIL(input, "cannot start its reader: %s", strerror(errno));
    }
    pid_t child = fork();
    if (child == 0) {
        close(ends[0]);
        run_child(reader, input, ends[1]);
    }
    FILE *stream = child > 0 ? fdopen(ends[0], "rb") : NULL;
    if (!stream) {
        input_report(input, "cannot start its reader: %s", strerror(errno));
        close(ends[0]);
    }
    close(ends[1]);
    bool ok = stream && receive(stream, input, polygons);
    if (stream) {
        fclose(stream);
    }
    if (child > 0 && waitpid(child, NULL, WNOHANG) == 0) {
        kill(child, SIGKILL);
        waitpid(child, NULL, 0);
    }
    return ok;
}
