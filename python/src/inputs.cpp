// A call's inputs: their types, their shapes and how they broadcast.
#include "call.hpp"

namespace boxwood {

namespace {

bool ends_with(const Shape &shape, const Shape &columns) {
    return shape.size() >= columns.size() &&
           std::equal(columns.rbegin(), columns.rend(), shape.rbegin(),
                      [](int64_t wanted, int64_t size) {
                          return wanted == MATRIX_ROWS ? size == 3 || size == 4 : size == wanted;
                      });
}

Shape rows_of(Array &array, const Shape &columns) {
    Shape shape = array.shape();
    if (array.is_list() && shape == Shape{0} && !columns.empty()) {
        shape = shape + (columns[0] == MATRIX_ROWS ? Shape{4, 4} : columns);
        array.reshape(shape);
    }
    if (!ends_with(shape, columns)) {
        const std::string wanted =
            columns[0] == MATRIX_ROWS ? "4, 4) or (..., 3, 4" : std::to_string(columns[0]);
        fail(PyExc_ValueError, "%s must have the shape (..., %s), not %R", array.name(),
             wanted.c_str(), tuple_of(shape).ptr());
    }
    shape.resize(shape.size() - columns.size());
    return shape;
}

// Grows `shape` by NumPy's rules. False if they do not allow it.
bool broadcast(Shape &shape, const Shape &other) {
    shape.insert(shape.begin(), std::max(shape.size(), other.size()) - shape.size(), 1);
    auto size = shape.rbegin();
    for (auto theirs = other.rbegin(); theirs != other.rend(); ++theirs, ++size) {
        if (*size != *theirs && *size != 1 && *theirs != 1) {
            return false;
        }
        *size = *size == 1 ? *theirs : *size;
    }
    return true;
}

[[noreturn]] void fail_to_broadcast(const char *name, const Shape &own, const Shape &others) {
    fail(PyExc_ValueError, "%s has rows of shape %R, which do not broadcast to %R", name,
         tuple_of(own).ptr(), tuple_of(others).ptr());
}

} // namespace

void Call::convert(Array &array, In role) {
    const bool real = array.is_real();
    if (role == In::integer) {
        if (real && size_of(array.shape())) {
            fail(PyExc_TypeError, "%s must be of an integer type", array.name());
        }
        if (real || !array.type()) {
            array.cast(BXW_INT32);
        }
        return;
    }
    const bool untyped = array.is_list() || !real;
    const bool stored = role == In::stored;
    const bool is_float64 = array.type() == BXW_FLOAT64;
    const bool wide =
        stored ? tree_->outline.precise || (is_float64 && !untyped) : is_float64 || untyped;
    if (const bxw_type type = wide ? BXW_FLOAT64 : BXW_FLOAT32; array.type() != type) {
        array.cast(type);
    }
    if (role == In::coordinates) {
        has_untyped_ |= untyped;
        has_float64_ |= wide && !untyped;
        has_float32_ |= !wide;
    }
}

void Call::input(bxw_view *view, const char *name, nb::handle value, In role,
                 const Shape &columns) {
    if (!value || value.is_none()) {
        return;
    }
    Input &input = waiting_.emplace_back(Input{view, name, role, {}, columns.size(), {}, {}});
    nb::object framework = framework_of(value);
    if (framework.is_none() && (role == In::real || role == In::integer)) {
        if (role == In::real ? !nb::try_cast(value, input.number.real)
                             : !nb::try_cast(nb::isinstance<bool>(value) ? nb::int_(value) : value,
                                             input.number.integer)) {
            fail(PyExc_TypeError, "%s cannot be %R", name, value.ptr());
        }
        return;
    }
    Array &array = input.array.emplace(name, value,
                                       framework.is_none() ? numpy_framework() : framework, false);
    notice(array);
    convert(array, role);
    input.rows = rows_of(array, columns);
}

void Call::selections(bxw_selections *selections) {
    input(&selections->masks, "mask", In::integer);
    input(&selections->worlds, "world", In::integer);
    input(&selections->ignore_groups, "ignore_group", In::integer);
}

bool Call::poses(bxw_poses *poses, In role) {
    const size_t before = waiting_.size();
    input(&poses->matrices, "transforms", role, {MATRIX_ROWS, 4});
    input(&poses->positions, "positions", role, {3});
    input(&poses->quaternions, "quaternions", In::real, {4});
    input(&poses->scales, "scales", In::real, {3});
    option("scalar_first", &poses->scalar_first);
    return waiting_.size() > before;
}

Shape Call::batch(Shape least) const {
    for (const Input &input : waiting_) {
        Shape grown = least;
        if (!broadcast(grown, input.rows)) {
            fail_to_broadcast(input.name, input.rows, least);
        }
        least = std::move(grown);
    }
    return least;
}

// A host array would make the call wait, so the framework puts the number on its GPU.
void Call::bind_number(Input &input) {
    const bool real = input.role == In::real;
    const bxw_type type = real ? BXW_FLOAT64 : BXW_INT64;
    if (place_ == CPU || !nb::cast<bool>(framework_.attr("follows_stream"))) {
        *input.view = {&input.number, 0, 0, type, BXW_MEMORY_HOST};
        return;
    }
    const nb::object number = real ? nb::cast(input.number.real) : nb::cast(input.number.integer);
    const nb::object filled = framework_.attr("full")(number, real ? "float64" : "int64", place_);
    const Array &array = input.array.emplace(input.name, filled, framework_, false);
    *input.view = {array.data(), 0, 0, type, BXW_MEMORY_DEVICE};
}

int64_t Call::bind(const Shape &rows) {
    rows_ = rows;
    for (Input &input : waiting_) {
        Shape grown = rows_;
        if (!broadcast(grown, input.rows) || grown != rows_) {
            fail_to_broadcast(input.name, input.rows, rows_);
        }
        if (!input.array) {
            settle();
            bind_number(input);
            continue;
        }
        Array &array = *input.array;
        if (!array.view(rows_, input.column_axes, input.view)) {
            const Shape shape = array.shape();
            const auto axes = static_cast<ptrdiff_t>(input.column_axes);
            array.pack(rows_ + Shape(shape.end() - axes, shape.end()));
            array.view(rows_, input.column_axes, input.view);
        }
    }
    bound_.splice(bound_.end(), waiting_);
    return size_of(rows_);
}

} // namespace boxwood
