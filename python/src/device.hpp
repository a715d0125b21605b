// The process's context on each device, the lifetime of what is made with them, and errors.
#ifndef BOXWOOD_PYTHON_DEVICE_HPP
#define BOXWOOD_PYTHON_DEVICE_HPP

#include <boxwood/boxwood.h>
#include <nanobind/nanobind.h>

#include <memory>
#include <string>

namespace boxwood {

namespace nb = nanobind;

// A device is the index of a GPU, or one of these. The last two leave the choice to the arrays.
enum { CPU = -1, ANY_GPU = -2, ANY_DEVICE = -3 };

std::string device_name(int device);

// Throws a Python exception, whose message is in the format of PyErr_Format.
[[noreturn]] void fail(PyObject *type, const char *format, ...);
// Throws unless the status is BXW_OK.
void check(const bxw_error &error);

// Calls function(arguments..., error) without the GIL.
template <typename Function, typename... Arguments>
bxw_error call_released(Function function, Arguments... arguments) {
    const nb::gil_scoped_release released;
    bxw_error error = {};
    function(arguments..., &error);
    return error;
}

using Context = std::unique_ptr<bxw_context, void (*)(bxw_context *)>;

// All contexts of a device share its threads or its memory pool.
Context share_context(int device);

// An object of the library. Python may drop it at any time: during a graph capture, in a forked
// child, or while some stream still reads it. So on a GPU it is only set aside, for `collect`.
struct Resource {
    int device;
    void *handle;
    void (*destroy)(void *);
    bool left_default_stream;
};

void retire(const Resource &resource);
// Destroys what was set aside. It waits only if some of that has left the default stream.
void collect(int device);

template <typename Object, void (*destroy_object)(Object *)> struct Owned : Resource {
    Owned(int home, Object *object, bool on_other_stream)
        : Resource{home, object, [](void *own) { destroy_object(static_cast<Object *>(own)); },
                   on_other_stream} {}
    Owned(const Owned &) = delete;
    Owned &operator=(const Owned &) = delete;
    ~Owned() {
        retire(*this);
    }

    Object *get() const {
        return static_cast<Object *>(handle);
    }
};

void bind_devices(nb::module_ &module);

} // namespace boxwood

#endif
