// One call from Python: it turns arguments into views, makes the results in the caller's framework,
// and runs the library on that framework's stream without the GIL.
#ifndef BOXWOOD_PYTHON_CALL_HPP
#define BOXWOOD_PYTHON_CALL_HPP

#include <chrono>
#include <exception>
#include <functional>
#include <list>

#include "tree.hpp"

namespace boxwood {

enum class In {
    coordinates, // real; float64 ones make float64 results
    stored,      // coordinates that replace a tree's own, and take its type
    real,
    integer,
};

enum class Out { real, id, offset, flag };

// In the columns of an input: the 3 or 4 rows of a matrix.
enum { MATRIX_ROWS = -1 };

class Call {
  public:
    // Python handles signals in this thread alone.
    static inline unsigned long main_thread = 0;

    // `outputs` maps the name of each result that is wanted to an array, or to None for a new one.
    Call(int device, const nb::dict &arguments, const nb::dict &outputs = {});
    Call(Tree &tree, const nb::dict &arguments = {}, const nb::dict &outputs = {});
    Call(const Call &) = delete;
    Call &operator=(const Call &) = delete;
    ~Call();

    // ---- Arguments. None is the same as absent.

    nb::handle take(const char *name);
    nb::handle require(const char *name);

    template <typename Value> void option(const char *name, Value *value) {
        const nb::handle given = take(name);
        if (given && !nb::try_cast(given, *value)) {
            fail(PyExc_TypeError, "%s cannot be %R", name, given.ptr());
        }
    }

    // `names` gives the name of each value from 0, and then NULL.
    template <typename Enum, typename Names>
    static Enum choice(const char *name, nb::handle given, Names names) {
        nb::list known;
        for (int value = 0; const char *own = names(static_cast<Enum>(value)); value++) {
            if (given.equal(nb::str(own))) {
                return static_cast<Enum>(value);
            }
            known.append(own);
        }
        fail(PyExc_ValueError, "%s is %R, which is not one of %R", name, given.ptr(), known.ptr());
    }

    const Tree &tree() const {
        return *tree_;
    }
    // Other objects that the call reads or changes.
    void use(Resource &resource, const char *name);
    void use(Tree &tree, const char *name);
    void change(Tree &tree);

    // ---- Inputs. Each waits for the next `bind` to set its view.

    void input(bxw_view *view, const char *name, nb::handle value, In role, const Shape &columns);
    void input(bxw_view *view, const char *name, In role, const Shape &columns = {}) {
        input(view, name, take(name), role, columns);
    }
    void required(bxw_view *view, const char *name, In role, const Shape &columns = {}) {
        input(view, name, require(name), role, columns);
    }
    void selections(bxw_selections *selections);
    // Returns whether there are any.
    bool poses(bxw_poses *poses, In role = In::coordinates);

    // The shape of the rows of the waiting inputs, broadcast together and with `least`.
    Shape batch(Shape least = {}) const;
    // Returns the count of the rows.
    int64_t bind(const Shape &rows);
    int64_t bind() {
        return bind(batch());
    }
    const Shape &rows() const {
        return rows_;
    }

    // ---- Outputs. One that is not wanted is absent.

    bxw_view output(const char *name, Out kind, const Shape &rows, const Shape &columns = {});
    // The columns of instance ids.
    Shape levels() const;
    // `make_items` sets the item views, now or once the total is known.
    bxw_list list(int64_t count, std::function<void(const Shape &)> make_items);

    // ---- Running

    int device();
    bxw_context *context();
    bool left_default_stream() const {
        return stream_ != nullptr;
    }
    // Destroys what Python has dropped, so that a new object can have its memory.
    void collect() {
        boxwood::collect(device());
    }

    // Calls function(context, arguments..., error).
    template <typename Function, typename... Arguments>
    void run(Function function, Arguments... arguments) {
        bxw_context *own = context();
        begin();
        end(call_released(function, own, arguments...));
    }

    // Tells a tree that it was made from this call's arrays.
    void mark(Tree &tree) const;

  private:
    struct Input {
        bxw_view *view;
        const char *name;
        In role;
        Shape rows;
        size_t column_axes;
        std::optional<Array> array; // absent for a number
        union {
            double real;
            int64_t integer;
        } number;
    };

    struct Named {
        const char *name;
        nb::handle key, value;
        bool taken;
        const Array *array; // of an output that was given
    };

    static std::vector<Named> names_of(const nb::dict &dictionary);
    static Named *find(std::vector<Named> &all, const char *name);
    static bool asks_to_stop(void *user);
    static bool reserve(void *user, int64_t total);

    void notice(const Array &array);
    void settle();
    void convert(Array &array, In role);
    void bind_number(Input &input);
    bxw_type type_of(Out kind) const;
    void begin();
    void end(const bxw_error &error);

    Tree *tree_ = nullptr;
    std::vector<Resource *> resources_;
    std::vector<Tree *> trees_;
    int device_;

    nb::dict results_;
    std::vector<Named> arguments_, outputs_;
    std::list<Input> waiting_, bound_;
    std::list<Array> given_;
    Shape rows_;

    // Those of the results: of the first array on a GPU, or else of the first that is no list.
    nb::object framework_;
    int place_ = CPU;
    bool has_lists_ = false, has_float32_ = false, has_float64_ = false, has_untyped_ = false;

    Context context_{nullptr, bxw_context_destroy};
    void *stream_ = nullptr;
    std::function<void(const Shape &)> make_items_;
    std::chrono::steady_clock::time_point last_check_;
    std::exception_ptr failure_; // of a callback
};

// Defines name(tree, outputs, **arguments), which returns the outputs.
void bind_query(nb::module_ &module, const char *name, void (*query)(Call &, const bxw_tree *));

} // namespace boxwood

#endif
