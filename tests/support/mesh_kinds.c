// Random meshes, each made of faces from one small function.
#include "mesh.h"
#include "random.h"

#include <stddef.h>

typedef triangle face_maker(int index, int face_count);

static mesh mesh_of(face_maker *make, int face_count) {
    mesh shape = mesh_with_room(face_count);
    for (int i = 0; i < face_count; i++) {
        add_triangle(&shape, make(i, face_count));
    }
    return shuffled_mesh(&shape);
}

static triangle triangle_around(vec centre, double size) {
    vec corners[3];
    for (int i = 0; i < 3; i++) {
        corners[i] = along(centre, random_vec(), size);
    }
    return (triangle){corners[0], corners[1], corners[2]};
}

static triangle rotated(triangle face, int turns) {
    const vec corners[3] = {face.a, face.b, face.c};
    return (triangle){corners[turns % 3], corners[(turns + 1) % 3], corners[(turns + 2) % 3]};
}

static triangle scaled(triangle face, double by) {
    return (triangle){scale(face.a, by), scale(face.b, by), scale(face.c, by)};
}

static vec lattice_point(int steps) {
    const vec point = scale(random_vec(), steps);
    return xyz(round(point.x), round(point.y), round(point.z));
}

// Sized so that a ray through the whole soup meets a few faces.
static triangle soup_face(int index, int face_count) {
    (void)index;
    return triangle_around(random_vec(), 3 / sqrt(face_count + 8));
}

// Needles and caps, from 2^-4 of their length in width down to the rounding of their vertices.
static triangle sliver_face(int index, int face_count) {
    triangle face = soup_face(index, face_count / 8);
    const vec base = triangle_point(face, index % 2 ? 1 : random_between(0, 1), 0);
    face.c = along(base, subtract(face.c, base), exp2(random_between(-24, -4)));
    return rotated(face, index);
}

// Exact points and segments, among ordinary faces.
static triangle zero_area_face(int index, int face_count) {
    if (index % 4 == 3) {
        return soup_face(index, face_count);
    }
    const vec start = lattice_point(1 << 16), step = lattice_point(1 << 12);
    const triangle face = {start, along(start, step, index % 4 == 2),
                           along(start, step, index % 4 ? 3 : 0)};
    return scaled(rotated(face, index), 0x1p-16);
}

static triangle tiny_beside_huge_face(int index, int face_count) {
    (void)face_count;
    const double size = index < 6 ? 0x1p16 : exp2(random_between(-20, -3));
    return triangle_around(scale(random_vec(), index < 6 ? 1 : fmin(1, 256 * size)), size);
}

// Shared planes, edges and vertices make exact ties common.
static triangle lattice_face(int index, int face_count) {
    (void)index;
    const vec corner = lattice_point((int)cbrt(face_count) / 2), b = lattice_point(1),
              c = lattice_point(1);
    return (triangle){corner, add(corner, b), add(corner, c)};
}

// Most faces are one of three, in some vertex order.
static triangle duplicate_face(int index, int face_count) {
    const double shift = 0.3 * (index % 3);
    const triangle face = {{shift, 0.1, 0.2}, {shift + 0.2, 0.15, 0.3}, {shift, 0.3, 0.35}};
    return index % 8 < 3 ? soup_face(index, face_count) : rotated(face, index / 3);
}

static triangle outlier_face(int index, int face_count) {
    return index == 0 ? triangle_around(xyz(1e12, -1e12, 1e12), 1e7) : soup_face(index, face_count);
}

// Each outlier hides all that is nearer inside one cell of a grid over the bounds.
static triangle nested_outlier_face(int index, int face_count) {
    const double far = pow(1e4, index + 1);
    return index < 4 ? triangle_around(xyz(far, far, -far), far / 100)
                     : soup_face(index, face_count);
}

static triangle dense_cluster_face(int index, int face_count) {
    return scaled(soup_face(index, face_count), index % 16 ? 0x1p-24 : 1);
}

// Sizes and positions from 2^-40 to 2^40.
static triangle progression_face(int index, int face_count) {
    const triangle face = triangle_around(along(xyz(1, 1, 1), random_vec(), 0.25), 0.02);
    return scaled(face, exp2(80.0 * index / face_count - 40));
}

static triangle mixed_size_face(int index, int face_count) {
    return triangle_around(random_vec(), (index % 32 ? 0.5 : 16) / sqrt(face_count + 256));
}

static triangle identical_box_face(int index, int face_count) {
    (void)index, (void)face_count;
    return (triangle){{-1, -1, -1}, {1, 1, 1}, random_vec()};
}

// Each box just holds the one before, so only the two smallest choose each other to merge with.
static triangle nested_face(int index, int face_count) {
    const triangle face = {{-1, -1, -1}, {1, 1, -0.5}, {0.25, -0.5, 1}};
    return scaled(face, 1 + (double)index / face_count);
}

// The gaps grow along a line, which has the same effect on merging as nesting has.
static triangle widening_row_face(int index, int face_count) {
    const double place = (double)index / face_count, x = place * place, size = 0x1p-20;
    return (triangle){{x, 0, 0}, {x, size, 0}, {x, 0, size}};
}

// Segments of one axis: no box at any level has an area.
static triangle collinear_face(int index, int face_count) {
    (void)face_count;
    return (triangle){{index, 0, 0}, {index + 1, 0, 0}, {index + 0.5, 0, 0}};
}

static triangle point_cloud_face(int index, int face_count) {
    (void)index, (void)face_count;
    return triangle_around(random_vec(), 0);
}

// Sizes from 2^-60 to 2^60 about one centre, so that each face is most of the area so far.
static triangle nested_progression_face(int index, int face_count) {
    return scaled(nested_face(0, 1), exp2(120.0 * index / face_count - 60));
}

mesh mixed_sizes(int face_count) {
    return mesh_of(mixed_size_face, face_count);
}

mesh soup(int face_count) {
    return mesh_of(soup_face, face_count);
}

#define MESH_OF(name)                                                                              \
    static mesh name(int face_count) {                                                             \
        return mesh_of(name##_face, face_count);                                                   \
    }

MESH_OF(sliver)
MESH_OF(zero_area)
MESH_OF(tiny_beside_huge)
MESH_OF(lattice)
MESH_OF(duplicate)
MESH_OF(outlier)
MESH_OF(nested_outlier)
MESH_OF(dense_cluster)
MESH_OF(progression)
MESH_OF(identical_box)
MESH_OF(nested)
MESH_OF(widening_row)
MESH_OF(collinear)
MESH_OF(point_cloud)
MESH_OF(nested_progression)

static mesh flat(int face_count) {
    const mesh grid = square_grid((int)sqrt(face_count / 2.0));
    return shuffled_mesh(&grid);
}

const mesh_kind awkward_meshes[] = {
    {"soup", soup},
    {"sphere", sphere},
    {"slivers", sliver},
    {"zero area", zero_area},
    {"tiny beside huge", tiny_beside_huge},
    {"lattice", lattice},
    {"duplicates", duplicate},
    {NULL, NULL},
};

const mesh_kind uneven_meshes[] = {
    {"one outlier", outlier},
    {"nested outliers", nested_outlier},
    {"dense cluster", dense_cluster},
    {"flat", flat},
    {"geometric progression", progression},
    {NULL, NULL},
};

const mesh_kind degenerate_meshes[] = {
    {"identical boxes", identical_box},
    {"nested", nested},
    {"widening row", widening_row},
    {"collinear", collinear},
    {"points", point_cloud},
    {"nested progression", nested_progression},
    {NULL, NULL},
};
