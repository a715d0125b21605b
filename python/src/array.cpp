#include "array.hpp"

#include <functional>
#include <numeric>

namespace boxwood {

namespace {

nb::object frameworks() {
    // The module keeps it alive.
    static nb::handle table;
    if (!table) {
        table = nb::getattr(nb::module_::import_("boxwood._frameworks"), "BY_TYPE");
    }
    return nb::borrow(table);
}

struct Type {
    nb::dlpack::dtype dtype;
    bxw_type type;
    const char *name;
};

constexpr Type TYPES[] = {
    {nb::dtype<float>(), BXW_FLOAT32, "float32"},  {nb::dtype<double>(), BXW_FLOAT64, "float64"},
    {nb::dtype<int32_t>(), BXW_INT32, "int32"},    {nb::dtype<int64_t>(), BXW_INT64, "int64"},
    {nb::dtype<uint8_t>(), BXW_UINT8, "uint8"},    {nb::dtype<bool>(), BXW_UINT8, "bool"},
    {nb::dtype<int16_t>(), BXW_INT16, "int16"},    {nb::dtype<uint16_t>(), BXW_UINT16, "uint16"},
    {nb::dtype<uint32_t>(), BXW_UINT32, "uint32"}, {nb::dtype<uint64_t>(), BXW_UINT64, "uint64"},
};

// Interned, because frameworks look it up.
nb::handle name_of(bxw_type type, bool is_bool = false) {
    static nb::handle names[std::size(TYPES)];
    size_t index = 0;
    while (TYPES[index].type != type || (TYPES[index].dtype == nb::dtype<bool>()) != is_bool) {
        index++;
    }
    if (!names[index]) {
        names[index] = PyUnicode_InternFromString(TYPES[index].name);
    }
    return names[index];
}

// Merges axes, from the last to the first, into one with a single stride.
class Merger {
  public:
    void add(int64_t size, int64_t stride) {
        if (size != 1) {
            stride_ = size_ == 1 ? stride : stride_;
            even_ = even_ && stride == stride_ * size_;
            size_ *= size;
        }
    }
    bool is_even() const {
        return even_;
    }
    int64_t stride() const {
        return stride_;
    }

  private:
    int64_t size_ = 1, stride_ = 1;
    bool even_ = true;
};

} // namespace

int64_t size_of(const Shape &shape) {
    return std::accumulate(shape.begin(), shape.end(), int64_t{1}, std::multiplies<>());
}

Shape operator+(const Shape &front, const Shape &back) {
    Shape both(front.size() + back.size());
    std::copy(back.begin(), back.end(), std::copy(front.begin(), front.end(), both.begin()));
    return both;
}

nb::object tuple_of(const Shape &shape) {
    nb::tuple_builder sizes(shape.size());
    for (const int64_t size : shape) {
        sizes.put(size);
    }
    return sizes.commit();
}

nb::object framework_of(nb::handle value) {
    return frameworks()[value.type()];
}

nb::object numpy_framework() {
    return frameworks()[nb::handle(reinterpret_cast<PyObject *>(&PyList_Type))];
}

NewArray new_array(nb::handle framework, int device, bxw_type type, const Shape &rows,
                   const Shape &columns, bool is_bool) {
    const nb::object made =
        framework.attr("empty")(tuple_of(rows + columns), name_of(type, is_bool), device);
    // NOLINTNEXTLINE(performance-no-int-to-ptr): frameworks give addresses as integers
    const auto *address = reinterpret_cast<const void *>(nb::cast<uintptr_t>(made[1]));
    const auto view_of = nb::cast<int>(made[2]) == CPU ? bxw_host_view : bxw_device_view;
    return {made[0], view_of(address, type, static_cast<int>(size_of(columns)))};
}

NewArray new_host_array(bxw_type type, const Shape &rows, const Shape &columns) {
    return new_array(numpy_framework(), CPU, type, rows, columns);
}

Array::Array(const char *name, nb::handle value, nb::handle framework, bool writable)
    : name_(name), is_list_(nb::isinstance<nb::list>(value) || nb::isinstance<nb::tuple>(value)),
      framework_(nb::borrow(framework)) {
    load(value, writable);
}

void Array::load(nb::handle value, bool writable) {
    const nb::object exported = writable ? framework_.attr("export_output")(value, name_)
                                         : framework_.attr("export")(value, name_);
    // A list is read only once.
    value_ = is_list_ ? exported : nb::borrow(value);
    if (!nb::try_cast(exported, tensor_, false)) {
        fail(PyExc_TypeError, "%s cannot be read through DLPack", name_);
    }
}

int Array::device() const {
    switch (tensor_.device_type()) {
    case nb::device::cpu::value:
    case nb::device::cuda_host::value:
        return CPU;
    case nb::device::cuda::value:
    case nb::device::cuda_managed::value:
        return tensor_.device_id();
    default:
        fail(PyExc_ValueError, "%s is on neither the CPU nor a CUDA device", name_);
    }
}

Shape Array::shape() const {
    return {tensor_.shape_ptr(), tensor_.shape_ptr() + tensor_.ndim()};
}

bool Array::is_real() const {
    using nb::dlpack::dtype_code;
    const auto code = static_cast<dtype_code>(tensor_.dtype().code);
    if (code == dtype_code::Complex) {
        fail(PyExc_TypeError, "%s must not be complex", name_);
    }
    return code != dtype_code::Int && code != dtype_code::UInt && code != dtype_code::Bool;
}

std::optional<bxw_type> Array::type() const {
    for (const Type &known : TYPES) {
        if (known.dtype == tensor_.dtype()) {
            return known.type;
        }
    }
    return std::nullopt;
}

void Array::cast(bxw_type type) {
    load(framework_.attr("cast")(value_, name_of(type)), false);
}

void Array::reshape(const Shape &shape) {
    load(value_.attr("reshape")(tuple_of(shape)), false);
}

void Array::pack(const Shape &shape) {
    load(framework_.attr("pack")(value_, tuple_of(shape)), false);
}

bool Array::view(const Shape &rows, size_t column_axes, bxw_view *view) const {
    Merger across;
    Merger down;
    // Without rows, the strides may be anything.
    if (size_of(rows)) {
        size_t axis = tensor_.ndim();
        for (; column_axes; column_axes--) {
            axis--;
            across.add(static_cast<int64_t>(tensor_.shape(axis)), tensor_.stride(axis));
        }
        for (auto size = rows.rbegin(); size != rows.rend(); ++size) {
            const bool repeats = !axis || tensor_.shape(axis - 1) == 1;
            down.add(*size, repeats ? 0 : tensor_.stride(axis - 1));
            axis -= axis > 0;
        }
    }
    const std::optional<bxw_type> element = type();
    if (!element || !across.is_even() || !down.is_even()) {
        return false;
    }
    const auto bytes = static_cast<int64_t>(tensor_.itemsize());
    *view = {tensor_.data(), down.stride() * bytes, across.stride() * bytes, *element,
             device() == CPU ? BXW_MEMORY_HOST : BXW_MEMORY_DEVICE};
    return true;
}

} // namespace boxwood
