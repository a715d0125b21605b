// A call's outputs: the caller's own arrays, or new ones of the same framework as the inputs.
#include "call.hpp"

namespace boxwood {

bxw_type Call::type_of(Out kind) const {
    const bool precise =
        has_float64_ || (has_untyped_ && !has_float32_) ||
        std::any_of(trees_.begin(), trees_.end(), [](Tree *tree) { return tree->outline.precise; });
    const bxw_type types[] = {precise ? BXW_FLOAT64 : BXW_FLOAT32, BXW_INT32, BXW_INT64, BXW_UINT8};
    return types[static_cast<int>(kind)];
}

bxw_view Call::output(const char *name, Out kind, const Shape &rows, const Shape &columns) {
    const Named *wanted = find(outputs_, name);
    if (!wanted) {
        return {};
    }
    const Array *array = wanted->array;
    if (!array) {
        settle();
        const NewArray made =
            new_array(framework_, place_, type_of(kind), rows, columns, kind == Out::flag);
        results_[wanted->key] = made.array;
        return made.view;
    }
    if (array->shape() != rows + columns) {
        fail(PyExc_ValueError, "the output %s must have the shape %R, not %R", name,
             tuple_of(rows + columns).ptr(), tuple_of(array->shape()).ptr());
    }
    if (!array->type()) {
        fail(PyExc_TypeError, "the output %s has a type that no result has", name);
    }
    bxw_view view;
    if (!array->view(rows, columns.size(), &view)) {
        fail(PyExc_ValueError, "the output %s must have rows that are evenly spaced in memory",
             name);
    }
    return view;
}

Shape Call::levels() const {
    return tree_->outline.nesting > 1 ? Shape{tree_->outline.nesting} : Shape{};
}

bool Call::reserve(void *user, int64_t total) {
    Call &call = *static_cast<Call *>(user);
    const nb::gil_scoped_acquire held;
    try {
        call.make_items_({total});
    } catch (...) {
        call.failure_ = std::current_exception();
    }
    return !call.failure_;
}

bxw_list Call::list(int64_t count, std::function<void(const Shape &)> make_items) {
    bxw_list list = {};
    list.offsets = output("offsets", Out::offset, {count + 1});
    bool is_fixed = take("capacity").is_valid();
    option("capacity", &list.capacity);
    for (const Named &items : outputs_) {
        if (!is_fixed && !items.taken && items.array && !items.array->shape().empty()) {
            list.capacity = items.array->shape()[0];
            is_fixed = true;
        }
    }
    if (list.capacity < 0) {
        fail(PyExc_ValueError, "capacity must not be negative");
    }
    if (is_fixed) {
        make_items({list.capacity});
    } else {
        make_items_ = std::move(make_items);
        list.reserve = reserve;
        list.user = this;
    }
    return list;
}

} // namespace boxwood
