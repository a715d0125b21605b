// An array of any framework, on its way to becoming a view. boxwood/_frameworks.py does whatever
// differs between frameworks.
#ifndef BOXWOOD_PYTHON_ARRAY_HPP
#define BOXWOOD_PYTHON_ARRAY_HPP

#include <nanobind/ndarray.h>

#include <optional>
#include <vector>

#include "device.hpp"

namespace boxwood {

using Shape = std::vector<int64_t>;

int64_t size_of(const Shape &shape);
Shape operator+(const Shape &front, const Shape &back);
nb::object tuple_of(const Shape &shape);

// None for a number.
nb::object framework_of(nb::handle value);
nb::object numpy_framework();

struct NewArray {
    nb::object array;
    bxw_view view;

    template <typename Element> Element *data() const {
        return static_cast<Element *>(const_cast<void *>(view.data));
    }
};

// `is_bool` is for BXW_UINT8.
NewArray new_array(nb::handle framework, int device, bxw_type type, const Shape &rows,
                   const Shape &columns, bool is_bool = false);
// Of NumPy.
NewArray new_host_array(bxw_type type, const Shape &rows, const Shape &columns = {});

class Array {
  public:
    Array(const char *name, nb::handle value, nb::handle framework, bool writable);

    const char *name() const {
        return name_;
    }
    const void *data() const {
        return tensor_.data();
    }
    nb::handle framework() const {
        return framework_;
    }
    int device() const;
    Shape shape() const;
    bool is_real() const;
    // A list or a tuple has no type of its own.
    bool is_list() const {
        return is_list_;
    }
    std::optional<bxw_type> type() const;

    // These replace the array by a copy.
    void cast(bxw_type type);
    void reshape(const Shape &shape);
    void pack(const Shape &shape);

    // Views the array with its last `column_axes` as columns, and the rest broadcast to `rows`.
    // False if two strides cannot say that.
    bool view(const Shape &rows, size_t column_axes, bxw_view *view) const;

  private:
    void load(nb::handle value, bool writable);

    const char *name_;
    bool is_list_;
    nb::object value_, framework_;
    nb::ndarray<nb::ro> tensor_;
};

} // namespace boxwood

#endif
