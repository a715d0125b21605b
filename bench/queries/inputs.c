#include "inputs.h"

#include "../support.h"

#include <boxwood/collide.h>
#include <math.h>
#include <stdlib.h>

enum { EDGE_SAMPLES = 4097 };

static int compare_floats(const void *a, const void *b) {
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

float median_edge(const scene *input) {
    const bxw_vec *vertices = input->vertices.host;
    const int32_t (*faces)[3] = input->faces.host;
    float lengths[EDGE_SAMPLES];
    for (int i = 0; i < EDGE_SAMPLES; i++) {
        const int32_t *face = faces[(int64_t)(random_share(i) * (double)input->faces.row_count)];
        lengths[i] = bxw_length(bxw_subtract(vertices[face[i % 3]], vertices[face[(i + 1) % 3]]));
    }
    qsort(lengths, EDGE_SAMPLES, sizeof *lengths, compare_floats);
    return lengths[EDGE_SAMPLES / 2];
}

// Each cell is cut in six, one for each order in which a path between two opposite corners can take
// the axes.
static bxw_tree *lattice_tree(const stage *self, const bxw_build_options *how) {
    const int cells = (int)ceil(cbrt((double)self->input->faces.row_count / 6)), side = cells + 1;
    const int steps[3] = {1, side, side * side};
    array vertices = array_create((int64_t)side * side * side, 3, BXW_FLOAT32, BXW_DEVICE_CPU);
    array corners = array_create(6LL * cells * cells * cells, 4, BXW_INT32, BXW_DEVICE_CPU);
    const bxw_vec pitch = bxw_scale(bxw_box_size(self->input->bounds), 1.0F / (float)cells);
    int32_t *next = corners.host;
    for (int i = 0; i < vertices.row_count; i++) {
        const int x = i % side, y = i / side % side, z = i / side / side;
        ((bxw_vec *)vertices.host)[i] =
            bxw_add(self->input->bounds.lower,
                    bxw_vec_make(pitch.x * (float)x, pitch.y * (float)y, pitch.z * (float)z));
        for (int order = 0; order < 6 && x < cells && y < cells && z < cells; order++) {
            const int first = order / 2, second = (first + 1 + order % 2) % 3;
            *next++ = i;
            *next++ = i + steps[first];
            *next++ = i + steps[first] + steps[second];
            *next++ = i + steps[0] + steps[1] + steps[2];
        }
    }
    bxw_geometry lattice = geometry_of(&vertices, &corners);
    lattice.shape = BXW_SHAPE_TETRAHEDRA;
    bxw_tree *tree = build_or_die(self->context, lattice, how);
    array_destroy(&vertices);
    array_destroy(&corners);
    return tree;
}

bxw_tree *subject_tree(const stage *self, subject kind, bxw_build_options how) {
    if (kind == OF_TETRAHEDRA) {
        return lattice_tree(self, &how);
    }
    const array *vertices = &self->input->vertices;
    bxw_geometry cloud = {.vertices = array_view(vertices),
                          .vertex_count = vertices->row_count,
                          .face_count = vertices->row_count,
                          .shape = BXW_SHAPE_POINTS};
    return build_or_die(self->context,
                        kind == OF_MESH ? geometry_of(vertices, &self->input->faces) : cloud, &how);
}

array make_boxes(const trial *self) {
    const array *centres = &self->stage->input->sets[SET_NEAR];
    array made = array_create(centres->row_count, 6, BXW_FLOAT32, self->stage->input->device);
    for (int64_t i = 0; i < made.row_count; i++) {
        bxw_vec centre = ((const bxw_vec *)centres->host)[i];
        ((bxw_box *)made.host)[i] =
            bxw_box_enlarge(bxw_box_make(centre, centre), self->stage->edge);
    }
    return made;
}

// Each coordinate is from -1 up to 1.
static bxw_vec random_vec(uint64_t draw) {
    return bxw_vec_make((float)(2 * random_share(3 * draw) - 1),
                        (float)(2 * random_share(3 * draw + 1) - 1),
                        (float)(2 * random_share(3 * draw + 2) - 1));
}

array make_ends(const trial *self) {
    const array *starts = &self->stage->input->vertices;
    array made = array_create(starts->row_count, 3, BXW_FLOAT32, self->stage->input->device);
    for (int64_t i = 0; i < made.row_count; i++) {
        ((bxw_vec *)made.host)[i] = bxw_add_scaled(((const bxw_vec *)starts->host)[i],
                                                   random_vec(i), self->stage->edge / 4);
    }
    return made;
}

typedef struct pose_row {
    bxw_vec position, axis;
    float scalar, scale;
} pose_row;

bxw_view from_column(bxw_view rows, int column) {
    rows.data = (const float *)rows.data + column;
    return rows;
}

bxw_poses poses_from_rows(bxw_view rows) {
    bxw_poses poses = {
        .positions = rows, .quaternions = from_column(rows, 3), .scales = from_column(rows, 7)};
    poses.scales.column_stride = 0;
    return poses;
}

// Turns the mesh at random about `centre`, which goes to `target`.
static pose_row random_pose(uint64_t draw, bxw_vec centre, bxw_vec target, float scale) {
    bxw_vec axis = random_vec(2 * draw);
    float scalar = random_vec(2 * draw + 1).x;
    bxw_vec twist = bxw_add_scaled(bxw_cross(axis, centre), centre, scalar);
    bxw_vec turned =
        bxw_add_scaled(centre, bxw_cross(axis, twist), 2 / (scalar * scalar + bxw_dot(axis, axis)));
    return (pose_row){bxw_add_scaled(target, turned, -scale), axis, scalar, scale};
}

// Moves each copy along its shortest way to the mesh, until `gap` is left of that.
static void close_in(const trial *self, const array *made, float gap) {
    bxw_vec(*ways)[2] = allocate((size_t)made->row_count * sizeof *ways);
    bxw_view ends = bxw_host_view(ways, BXW_FLOAT32, 6);
    bxw_poses poses = poses_from_rows(bxw_host_view(made->host, BXW_FLOAT32, made->column_count));
    bxw_encounter encounter = {self->tree, self->tree, &poses, made->row_count};
    bxw_clearance clearance = {.first_point = ends, .second_point = from_column(ends, 3)};
    require(bxw_tree_clearance(self->context, &encounter, (bxw_view){0}, &clearance, self->error),
            self->error);
    pose_row *rows = made->host;
    for (int64_t i = 0; i < made->row_count; i++) {
        bxw_vec way = bxw_subtract(ways[i][1], ways[i][0]);
        rows[i].position = bxw_add_scaled(rows[i].position, way, 1 - gap / bxw_length(way));
    }
    free(ways);
}

array make_poses(const trial *self) {
    const stage *on = self->stage;
    const placement where = self->asked->placement;
    const array *spots = &on->input->sets[SET_FAR];
    array made = array_create(self->asked->pose_count, sizeof(pose_row) / sizeof(float),
                              BXW_FLOAT32, on->input->device);
    bxw_vec centre = bxw_box_centre(on->input->bounds);
    for (int64_t i = 0; i < made.row_count; i++) {
        bxw_vec spot = ((const bxw_vec *)spots->host)[i % spots->row_count];
        bxw_vec away =
            bxw_add_scaled(centre, bxw_normalise(bxw_subtract(spot, centre)), 2 * on->diagonal);
        ((pose_row *)made.host)[i] = where == SCATTERED ? random_pose(i, centre, spot, 0.1F)
                                                        : random_pose(i, centre, away, 1);
    }
    if (where == NEAR || where == TOUCHING) {
        close_in(self, &made, on->diagonal * (where == NEAR ? 0.001F : -0.01F));
    }
    return made;
}
