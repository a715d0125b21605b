#include "mesh.h"

#include "random.h"
#include "suite.h"

mesh mesh_with_room(int face_count) {
    return (mesh){.vertices = scratch(face_count, sizeof(triangle)),
                  .faces = scratch(face_count, sizeof(double[3]))};
}

static int add_vertex(mesh *shape, vec position) {
    shape->vertices[shape->vertex_count] = rounded(position);
    return shape->vertex_count++;
}

static void add_face(mesh *shape, int a, int b, int c) {
    double *face = shape->faces[shape->face_count++];
    face[0] = a;
    face[1] = b;
    face[2] = c;
}

static void add_quad(mesh *shape, int a, int b, int c, int d) {
    add_face(shape, a, b, c);
    add_face(shape, a, c, d);
}

void add_triangle(mesh *shape, triangle face) {
    const int first = add_vertex(shape, face.a);
    add_vertex(shape, face.b);
    add_vertex(shape, face.c);
    add_face(shape, first, first + 1, first + 2);
}

triangle mesh_triangle(const mesh *shape, int face) {
    const double *corners = shape->faces[face];
    return (triangle){shape->vertices[(int)corners[0]], shape->vertices[(int)corners[1]],
                      shape->vertices[(int)corners[2]]};
}

void transform_mesh(mesh *shape, double factor, vec offset) {
    for (int i = 0; i < shape->vertex_count; i++) {
        shape->vertices[i] = along(offset, shape->vertices[i], factor);
    }
}

void round_mesh(mesh *shape) {
    for (int i = 0; i < shape->vertex_count; i++) {
        shape->vertices[i] = rounded(shape->vertices[i]);
    }
}

mesh shuffled_mesh(const mesh *shape) {
    mesh shuffled = mesh_with_room(shape->face_count);
    const int *order = random_order(shape->face_count);
    for (int i = 0; i < shape->face_count; i++) {
        add_triangle(&shuffled, mesh_triangle(shape, order[i]));
    }
    return shuffled;
}

mesh stacked_triangles(int count) {
    mesh stack = mesh_with_room(count);
    for (int i = 0; i < count; i++) {
        add_triangle(&stack, (triangle){{0, 0, -i}, {4, 0, -i}, {0, 4, -i}});
    }
    return stack;
}

mesh unit_cube(void) {
    static const int sides[6][4] = {{0, 2, 3, 1}, {4, 5, 7, 6}, {0, 1, 5, 4},
                                    {2, 6, 7, 3}, {0, 4, 6, 2}, {1, 3, 7, 5}};
    mesh cube = mesh_with_room(12);
    for (int i = 0; i < 8; i++) {
        add_vertex(&cube, xyz(i & 1, i >> 1 & 1, i >> 2));
    }
    for (int i = 0; i < 6; i++) {
        add_quad(&cube, sides[i][0], sides[i][1], sides[i][2], sides[i][3]);
    }
    return cube;
}

mesh square_grid(int side) {
    mesh grid = mesh_with_room(2 * side * side);
    for (int y = 0; y <= side; y++) {
        for (int x = 0; x <= side; x++) {
            const int corner = add_vertex(&grid, xyz(x, y, 0));
            if (x > 0 && y > 0) {
                add_quad(&grid, corner - side - 2, corner - side - 1, corner, corner - 1);
            }
        }
    }
    return grid;
}

mesh sphere(int face_count) {
    const int rings = (int)sqrt(face_count / 4.0), around = 2 * rings;
    mesh ball = mesh_with_room(2 * rings * around);
    const int north = add_vertex(&ball, xyz(0, 0, 1)), south = add_vertex(&ball, xyz(0, 0, -1));
    for (int ring = 0; ring < rings; ring++) {
        const double polar = M_PI * (ring + 1) / (rings + 1);
        for (int i = 0; i < around; i++) {
            const double turn = 2 * M_PI * i / around;
            const int here =
                add_vertex(&ball, xyz(sin(polar) * cos(turn), sin(polar) * sin(turn), cos(polar)));
            const int next = here - i + (i + 1) % around;
            if (ring == 0) {
                add_face(&ball, north, here, next);
            } else {
                add_quad(&ball, here - around, here, next, next - around);
            }
            if (ring == rings - 1) {
                add_face(&ball, south, next, here);
            }
        }
    }
    return ball;
}
