// A call's objects, its stream, and running it. inputs.cpp and outputs.cpp have the rest.
#include "call.hpp"

#include <algorithm>
#include <cstring>
#include <set>

namespace boxwood {

namespace {

struct Use {
    const Call *call;
    const Tree *tree;
    bool changes;
};

// The trees of all calls that are running. The GIL guards this, and it outlasts daemon threads.
std::vector<Use> &busy_trees() {
    static auto *all = new std::vector<Use>;
    return *all;
}

// Whether `inner` is `outer`, or placed by it at any depth.
bool holds(const bxw_tree *outer, const bxw_tree *inner) {
    std::set<const bxw_tree *> seen = {outer};
    for (std::vector<const bxw_tree *> open = {outer}; !open.empty();) {
        const bxw_tree *scene = open.back();
        open.pop_back();
        for (int64_t index = 0; bxw_tree *held = bxw_scene_tree(scene, index); index++) {
            if (seen.insert(held).second) {
                open.push_back(held);
            }
            bxw_tree_destroy(held); // the scene keeps it
        }
    }
    return seen.count(inner) != 0;
}

} // namespace

Call::Call(int device, const nb::dict &arguments, const nb::dict &outputs)
    : device_(device), results_(outputs), arguments_(names_of(arguments)),
      outputs_(names_of(outputs)) {
    for (Named &output : outputs_) {
        if (!output.value.is_none()) {
            const nb::object framework = framework_of(output.value);
            output.array =
                &given_.emplace_back(output.name, output.value,
                                     framework.is_none() ? numpy_framework() : framework, true);
            notice(*output.array);
        }
    }
    if (const nb::handle like = take("like")) {
        const nb::object framework = framework_of(like);
        notice(Array("like", like, framework.is_none() ? numpy_framework() : framework, false));
    }
}

Call::Call(Tree &tree, const nb::dict &arguments, const nb::dict &outputs)
    : Call(tree.device, arguments, outputs) {
    tree_ = &tree;
    use(tree, "the tree");
}

Call::~Call() {
    auto &busy = busy_trees();
    busy.erase(std::remove_if(busy.begin(), busy.end(),
                              [this](const Use &entry) { return entry.call == this; }),
               busy.end());
    // What the call has made keeps the context, and may outlive the stream.
    if (context_) {
        bxw_context_set_stream(context_.get(), nullptr);
        bxw_context_set_stop_hook(context_.get(), nullptr, nullptr);
    }
}

std::vector<Call::Named> Call::names_of(const nb::dict &dictionary) {
    std::vector<Named> names;
    names.reserve(dictionary.size());
    for (const auto [key, value] : dictionary) {
        if (!nb::isinstance<nb::str>(key)) {
            fail(PyExc_TypeError, "%R is not the name of a field", key.ptr());
        }
        names.push_back({nb::borrow<nb::str>(key).c_str(), key, value, false, nullptr});
    }
    return names;
}

Call::Named *Call::find(std::vector<Named> &all, const char *name) {
    for (Named &named : all) {
        if (named.name[0] == name[0] && std::strcmp(named.name, name) == 0) {
            named.taken = true;
            return &named;
        }
    }
    return nullptr;
}

nb::handle Call::take(const char *name) {
    const Named *found = find(arguments_, name);
    return found && !found->value.is_none() ? found->value : nb::handle();
}

nb::handle Call::require(const char *name) {
    const nb::handle value = take(name);
    if (!value) {
        fail(PyExc_TypeError, "%s must not be None", name);
    }
    return value;
}

void Call::use(Resource &resource, const char *name) {
    device_ = device_ < CPU ? resource.device : device_;
    if (resource.device != device_) {
        fail(PyExc_ValueError, "%s is on %s, but is needed on %s", name,
             device_name(resource.device).c_str(), device_name(device_).c_str());
    }
    resources_.push_back(&resource);
}

void Call::use(Tree &tree, const char *name) {
    if (device_ >= CPU && tree.device != device_) {
        fail(PyExc_ValueError, "%s is on %s; copy it with .to('%s')", name,
             device_name(tree.device).c_str(), device_name(device_).c_str());
    }
    for (const Use &other : busy_trees()) {
        if (other.changes && holds(tree.get(), other.tree->get())) {
            fail(PyExc_RuntimeError, "%s is being changed by another thread", name);
        }
    }
    use(static_cast<Resource &>(tree), name);
    trees_.push_back(&tree);
    busy_trees().push_back({this, &tree, false});
}

void Call::change(Tree &tree) {
    for (const Use &other : busy_trees()) {
        if (other.call != this && holds(other.tree->get(), tree.get())) {
            fail(PyExc_RuntimeError, "the tree cannot be changed while another thread uses it");
        }
    }
    busy_trees().push_back({this, &tree, true});
}

void Call::notice(const Array &array) {
    const int place = array.device();
    if (place == CPU) {
        has_lists_ |= array.is_list();
        if (!framework_ && !array.is_list()) {
            framework_ = nb::borrow(array.framework());
        }
        return;
    }
    device_ = device_ < CPU ? place : device_;
    if (place != device_) {
        const std::string there = device_name(place);
        fail(PyExc_ValueError,
             "%s is on %s, but the tree is on %s; move the array, or use the tree's .to('%s')",
             array.name(), there.c_str(), device_name(device_).c_str(), there.c_str());
    }
    if (place_ != CPU && !framework_.is(array.framework())) {
        fail(PyExc_TypeError,
             "%s is from %S, but an earlier array is from %S; each has its own stream, so one "
             "call takes the GPU arrays of one framework",
             array.name(), array.framework().ptr(), framework_.ptr());
    }
    framework_ = nb::borrow(array.framework());
    place_ = place;
}

void Call::settle() {
    if (!framework_) {
        const bool follows_tree = tree_ && !has_lists_;
        framework_ = follows_tree ? tree_->framework : numpy_framework();
        place_ = framework_.is(numpy_framework()) ? CPU : device_;
    }
}

int Call::device() {
    if (device_ < CPU) {
        device_ = device_ == ANY_GPU ? 0 : CPU;
    }
    return device_;
}

bxw_context *Call::context() {
    if (context_) {
        return context_.get();
    }
    context_ = share_context(device());
    // With host arrays alone, work still has to follow the latest change to the tree.
    if (device_ != CPU && (place_ != CPU || !trees_.empty())) {
        const nb::handle owner = place_ != CPU ? framework_ : trees_.front()->framework;
        // NOLINTNEXTLINE(performance-no-int-to-ptr): frameworks give streams as integers
        stream_ = reinterpret_cast<void *>(nb::cast<uintptr_t>(owner.attr("stream")(device_)));
        bxw_context_set_stream(context_.get(), stream_);
    }
    for (Resource *resource : resources_) {
        resource->left_default_stream |= left_default_stream();
    }
    if (PyThread_get_thread_ident() == main_thread) {
        bxw_context_set_stop_hook(context_.get(), asks_to_stop, this);
    }
    return context_.get();
}

bool Call::asks_to_stop(void *user) {
    using std::chrono::steady_clock;
    Call &call = *static_cast<Call *>(user);
    // Taking the GIL may mean waiting for another thread's turn to end.
    if (steady_clock::now() - call.last_check_ < std::chrono::milliseconds(100)) {
        return false;
    }
    const nb::gil_scoped_acquire held;
    call.last_check_ = steady_clock::now();
    if (PyErr_CheckSignals() != 0) {
        call.failure_ = std::make_exception_ptr(nb::python_error());
    }
    return call.failure_ != nullptr;
}

void Call::begin() {
    for (const Named &argument : arguments_) {
        if (!argument.taken) {
            fail(PyExc_TypeError, "unexpected keyword argument '%s'", argument.name);
        }
    }
    last_check_ = std::chrono::steady_clock::now();
}

void Call::end(const bxw_error &error) {
    if (failure_) {
        std::rethrow_exception(failure_);
    }
    check(error);
    for (const Named &output : outputs_) {
        if (!output.taken) {
            fail(PyExc_ValueError, "this query has no field '%s'", output.name);
        }
    }
    if (!framework_ || nb::cast<bool>(framework_.attr("follows_stream"))) {
        return;
    }
    check(call_released(bxw_context_wait, context_.get()));
    for (const Named &output : outputs_) {
        results_[output.key] = framework_.attr("finish")(results_[output.key]);
    }
}

void Call::mark(Tree &tree) const {
    if (framework_ && place_ == tree.device) {
        tree.framework = framework_;
    }
    for (const Input &input : bound_) {
        if (tree.borrows && input.array) {
            tree.borrowed.insert_or_assign(input.name, *input.array);
        }
    }
}

} // namespace boxwood
