// The queries of one tree. Each fills `outputs`, as call.hpp describes.
#include <boxwood/search.h>
#include <boxwood/solid.h>
#include <nanobind/stl/array.h>

#include "call.hpp"

namespace boxwood {

namespace {

void read_rays(Call &call, bxw_rays *rays) {
    call.required(&rays->origins, "origins", In::coordinates, {3});
    call.required(&rays->directions, "directions", In::coordinates, {3});
    call.input(&rays->t_min, "t_min", In::real);
    call.input(&rays->t_max, "t_max", In::real);
    call.input(&rays->ignore, "ignore", In::integer);
    call.input(&rays->ignore_geometry, "ignore_geometry", In::integer);
    call.input(&rays->ignore_instance, "ignore_instance", In::integer, call.levels());
    call.selections(&rays->selections);
    rays->count = call.bind();
}

void read_points(Call &call, bxw_points *points) {
    call.required(&points->positions, "points", In::coordinates, {3});
    call.input(&points->max_distance, "max_distance", In::real);
    call.selections(&points->selections);
    points->count = call.bind();
}

bxw_sign read_sign(Call &call) {
    return Call::choice<bxw_sign>("sign", call.require("sign"), [](bxw_sign sign) {
        const char *const names[] = {"winding", "side", "none", nullptr};
        return names[sign];
    });
}

// The outputs that name a face.
template <typename Outputs>
void write_names(Call &call, const char *face, const Shape &rows, Outputs *outputs) {
    outputs->face = call.output(face, Out::id, rows);
    outputs->geometry = call.output("geometry", Out::id, rows);
    outputs->instance = call.output("instance", Out::id, rows, call.levels());
}

bxw_hits write_hits(Call &call, const Shape &rows) {
    bxw_hits hits = {};
    write_names(call, "face", rows, &hits);
    hits.t = call.output("t", Out::real, rows);
    hits.uv = call.output("uv", Out::real, rows, {2});
    hits.normal = call.output("normal", Out::real, rows, {3});
    hits.front = call.output("front", Out::flag, rows);
    hits.steps = call.output("steps", Out::id, rows);
    return hits;
}

bxw_found write_found(Call &call, const Shape &rows) {
    bxw_found found = {};
    write_names(call, "index", rows, &found);
    found.distance = call.output("distance", Out::real, rows);
    return found;
}

void raycast(Call &call, const bxw_tree *tree) {
    bxw_rays rays = {};
    read_rays(call, &rays);
    const bxw_hits hits = write_hits(call, call.rows());
    call.run(bxw_tree_raycast, tree, &rays, &hits);
}

void occluded(Call &call, const bxw_tree *tree) {
    bxw_rays rays = {};
    read_rays(call, &rays);
    call.run(bxw_tree_occluded, tree, &rays, call.output("out", Out::flag, call.rows()));
}

void all_hits(Call &call, const bxw_tree *tree) {
    bxw_rays rays = {};
    read_rays(call, &rays);
    bxw_hits hits = {};
    const bxw_list list =
        call.list(rays.count, [&](const Shape &rows) { hits = write_hits(call, rows); });
    call.run(bxw_tree_all_hits, tree, &rays, &list, &hits);
}

void sense(Call &call, const bxw_tree *tree) {
    bxw_sensors sensors = {};
    Pattern &pattern = nb::cast<Pattern &>(call.require("pattern"));
    call.use(pattern, "the pattern");
    sensors.pattern = pattern.get();
    call.poses(&sensors.poses);
    call.selections(&sensors.selections);
    call.input(&sensors.active, "active", In::integer);
    sensors.count = call.bind();
    call.option("min_range", &sensors.min_range);
    call.option("max_range", &sensors.max_range);
    if (call.take("max_range") && sensors.max_range == 0) {
        fail(PyExc_ValueError, "max_range must be above 0");
    }
    sensors.has_miss_value = call.take("miss_value").is_valid();
    call.option("miss_value", &sensors.miss_value);
    const bxw_hits hits = write_hits(call, call.rows() + pattern.shape);
    call.run(bxw_tree_sense, tree, &sensors, &hits);
}

void closest_point(Call &call, const bxw_tree *tree) {
    bxw_points points = {};
    read_points(call, &points);
    const Shape &rows = call.rows();
    bxw_closest closest = {};
    write_names(call, "face", rows, &closest);
    closest.distance = call.output("distance", Out::real, rows);
    closest.point = call.output("point", Out::real, rows, {3});
    closest.uv = call.output("uv", Out::real, rows, {2});
    closest.normal = call.output("normal", Out::real, rows, {3});
    call.run(bxw_tree_signed_distance, tree, &points, read_sign(call), &closest);
}

void winding_number(Call &call, const bxw_tree *tree) {
    bxw_points points = {};
    read_points(call, &points);
    call.run(bxw_tree_winding_number, tree, &points, call.output("out", Out::real, call.rows()));
}

void contains(Call &call, const bxw_tree *tree) {
    bxw_points points = {};
    read_points(call, &points);
    call.run(bxw_tree_contains, tree, &points, call.output("out", Out::flag, call.rows()));
}

void distance_grid(Call &call, const bxw_tree *tree) {
    std::array<double, 3> origin = {};
    std::array<double, 3> spacing = {};
    std::array<uint32_t, 3> shape = {};
    call.option("origin", &origin);
    call.option("spacing", &spacing);
    call.option("shape", &shape);
    bxw_grid grid = {};
    std::copy(origin.begin(), origin.end(), grid.origin);
    std::copy(spacing.begin(), spacing.end(), grid.spacing);
    std::copy(shape.begin(), shape.end(), grid.shape);
    grid.sign = read_sign(call);
    call.option("band", &grid.band);
    call.selections(&grid.selections);
    call.bind({});
    call.run(bxw_tree_distance_grid, tree, &grid,
             call.output("out", Out::real, Shape(shape.begin(), shape.end())));
}

int64_t read_count(Call &call, const char *name) {
    int64_t count = 0;
    call.require(name);
    call.option(name, &count);
    if (count < 0) {
        fail(PyExc_ValueError, "%s must not be negative", name);
    }
    return count;
}

void sample(Call &call, const bxw_tree *tree) {
    bxw_samples samples = {};
    samples.count = read_count(call, "count");
    call.option("seed", &samples.seed);
    const Shape rows = {samples.count};
    samples.point = call.output("point", Out::real, rows, {3});
    samples.face = call.output("face", Out::id, rows);
    samples.uv = call.output("uv", Out::real, rows, {2});
    samples.normal = call.output("normal", Out::real, rows, {3});
    samples.geometry = call.output("geometry", Out::id, rows);
    call.run(bxw_tree_sample, tree, &samples);
}

void nearest(Call &call, const bxw_tree *tree) {
    bxw_points points = {};
    read_points(call, &points);
    const int64_t k = read_count(call, "k");
    const bxw_found found = write_found(call, call.rows() + Shape{k});
    call.run(bxw_tree_nearest, tree, &points, k, &found);
}

// One radius for all stays a number, and one for each becomes `max_distance`.
double read_radius(Call &call, bxw_view *max_distance) {
    double radius = INFINITY;
    if (framework_of(call.require("radius")).is_none()) {
        call.option("radius", &radius);
    } else {
        call.input(max_distance, "radius", In::real);
    }
    return radius;
}

bxw_list list_found(Call &call, int64_t count, bxw_found *found) {
    return call.list(count,
                     [&call, found](const Shape &rows) { *found = write_found(call, rows); });
}

template <auto search> void around(Call &call, const bxw_tree *tree) {
    bxw_points points = {};
    const double radius = read_radius(call, &points.max_distance);
    read_points(call, &points);
    bxw_found found = {};
    const bxw_list list = list_found(call, points.count, &found);
    call.run(search, tree, &points, radius, &list, &found);
}

void self_nearest(Call &call, const bxw_tree *tree) {
    bxw_view max_distance = {};
    call.input(&max_distance, "max_distance", In::real);
    const int64_t count = call.bind({call.tree().face_count()});
    const int64_t k = read_count(call, "k");
    const bxw_found found = write_found(call, {count, k});
    call.run(bxw_tree_self_nearest, tree, max_distance, k, &found);
}

void self_within(Call &call, const bxw_tree *tree) {
    bxw_view max_distance = {};
    const double radius = read_radius(call, &max_distance);
    bxw_found found = {};
    const bxw_list list = list_found(call, call.bind({call.tree().face_count()}), &found);
    call.run(bxw_tree_self_within, tree, max_distance, radius, &list, &found);
}

void overlap_boxes(Call &call, const bxw_tree *tree) {
    bxw_boxes boxes = {};
    call.required(&boxes.lower, "lower", In::coordinates, {3});
    call.required(&boxes.upper, "upper", In::coordinates, {3});
    call.option("face_boxes", &boxes.face_boxes);
    call.selections(&boxes.selections);
    boxes.count = call.bind();
    bxw_found found = {};
    const bxw_list list = list_found(call, boxes.count, &found);
    call.run(bxw_tree_overlap_boxes, tree, &boxes, &list, &found);
}

void locate(Call &call, const bxw_tree *tree) {
    bxw_points points = {};
    read_points(call, &points);
    bxw_location location = {};
    write_names(call, "index", call.rows(), &location);
    location.weights = call.output("weights", Out::real, call.rows(), {4});
    call.run(bxw_tree_locate, tree, &points, &location);
}

} // namespace

void bind_queries(nb::module_ &module) {
    bind_query(module, "raycast", raycast);
    bind_query(module, "occluded", occluded);
    bind_query(module, "all_hits", all_hits);
    bind_query(module, "sense", sense);
    bind_query(module, "closest_point", closest_point);
    bind_query(module, "winding_number", winding_number);
    bind_query(module, "contains", contains);
    bind_query(module, "distance_grid", distance_grid);
    bind_query(module, "sample", sample);
    bind_query(module, "nearest", nearest);
    bind_query(module, "within", around<bxw_tree_within>);
    bind_query(module, "self_nearest", self_nearest);
    bind_query(module, "self_within", self_within);
    bind_query(module, "overlap_boxes", overlap_boxes);
    bind_query(module, "overlap_spheres", around<bxw_tree_overlap_spheres>);
    bind_query(module, "locate", locate);
}

} // namespace boxwood
