// glTF and all other formats, through assimp: every mesh where the scene's nodes place it.
#include "formats.h"

#ifndef BOXWOOD_HAS_ASSIMP

bool assimp_read_mesh(input_file *input, polygon_mesh *polygons) {
    (void)polygons;
    return INPUT_FAIL(input, "not a PLY, OBJ, STL or OFF file; other formats need a build with "
                             "assimp (libassimp-dev)");
}

#else

#include "isolate.h"
#include "scalar.h"

#include <assimp/cimport.h>
#include <assimp/config.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>
#include <math.h>

// Assimp keeps numbers in float32. Beyond this many times its size from the origin, that moves a
// model by more than 1/16000 of that size.
static const double MAX_REACH = 1024;

typedef struct placement {
    double rows[3][4];
} placement;

typedef struct scene_walk {
    const struct aiScene *scene;
    polygon_mesh *polygons;
    bool stores_float32; // the format's vertices, so assimp rounds only its transforms
    double reach;        // the largest length that assimp may have rounded
    double lower[3], upper[3];
} scene_walk;

static placement compose(const placement *outer, const struct aiMatrix4x4 *m) {
    double inner[3][4] = {
        {m->a1, m->a2, m->a3, m->a4}, {m->b1, m->b2, m->b3, m->b4}, {m->c1, m->c2, m->c3, m->c4}};
    placement result;
    for (int row = 0; row < 3; row++) {
        const double *left = outer->rows[row];
        for (int column = 0; column < 4; column++) {
            result.rows[row][column] = (left[0] * inner[0][column]) + (left[1] * inner[1][column]) +
                                       (left[2] * inner[2][column]) + (column == 3 ? left[3] : 0);
        }
    }
    return result;
}

static bool is_mirror(const placement *place) {
    const double (*m)[4] = place->rows;
    return (m[0][0] * ((m[1][1] * m[2][2]) - (m[1][2] * m[2][1]))) +
               (m[0][1] * ((m[1][2] * m[2][0]) - (m[1][0] * m[2][2]))) +
               (m[0][2] * ((m[1][0] * m[2][1]) - (m[1][1] * m[2][0]))) <
           0;
}

static bool add_vertex(scene_walk *walk, const placement *place, struct aiVector3D local) {
    double position[3];
    for (int axis = 0; axis < 3; axis++) {
        const double *row = place->rows[axis];
        double offset = (row[0] * local.x) + (row[1] * local.y) + (row[2] * local.z);
        position[axis] = offset + row[3];
        walk->reach = fmax(walk->reach, fabs(row[3]) + (walk->stores_float32 ? 0 : fabs(offset)));
        walk->lower[axis] = fmin(walk->lower[axis], position[axis]);
        walk->upper[axis] = fmax(walk->upper[axis], position[axis]);
        walk->polygons->is_float32 &= (float)position[axis] == position[axis];
    }
    return polygons_add_vertex(walk->polygons, position);
}

static bool add_mesh(scene_walk *walk, const placement *place, const struct aiMesh *mesh) {
    uint32_t first = (uint32_t)polygons_vertex_count(walk->polygons);
    bool ok = true, mirrored = is_mirror(place);
    for (unsigned vertex = 0; ok && vertex < mesh->mNumVertices; vertex++) {
        ok = add_vertex(walk, place, mesh->mVertices[vertex]);
    }
    for (unsigned i = 0; ok && i < mesh->mNumFaces; i++) {
        const struct aiFace *face = &mesh->mFaces[i];
        unsigned size = face->mNumIndices;
        if (size < 3) {
            continue;
        }
        // A mirror image is wound the other way, so that its outside stays outside.
        for (unsigned corner = 0; ok && corner < size; corner++) {
            unsigned vertex = face->mIndices[mirrored ? (size - corner) % size : corner];
            ok = polygons_add_corner(walk->polygons, first + vertex);
        }
        ok = ok && polygons_add_face(walk->polygons, size);
    }
    return ok;
}

// NOLINTNEXTLINE(misc-no-recursion): assimp's own validation has gone as deep.
static bool add_node(scene_walk *walk, const placement *parent, const struct aiNode *node) {
    placement place = compose(parent, &node->mTransformation);
    bool ok = true;
    for (unsigned i = 0; ok && i < node->mNumMeshes; i++) {
        ok = add_mesh(walk, &place, walk->scene->mMeshes[node->mMeshes[i]]);
    }
    for (unsigned i = 0; ok && i < node->mNumChildren; i++) {
        ok = add_node(walk, &place, node->mChildren[i]);
    }
    return ok;
}

static bool check_precision(input_file *input, const scene_walk *walk) {
    double size = 0;
    for (int axis = 0; axis < 3; axis++) {
        size = fmax(size, walk->upper[axis] - walk->lower[axis]);
    }
    return size == 0 || walk->reach <= MAX_REACH * size ||
           INPUT_FAIL(input,
                      "the model is %.3g wide and %.3g from the origin, where assimp's float32 "
                      "may move it by %.2g; save it as PLY or OBJ",
                      size, walk->reach, 0x1p-24 * walk->reach);
}

// Assimp drops or clamps a bad index, stops at a sudden end, and says so only in its log.
// NOLINTNEXTLINE(readability-non-const-parameter): the type is assimp's.
static void watch_log(const char *message, char *user) {
    static const char *const signs[] = {"out-of-range", "index out of range", "index overflow",
                                        "unexpected end", "unexpected EOF"};
    const char *text = strchr(message, ':'); // after the severity
    if (!text || *message == 'I' || strcasestr(text, "material index") ||
        strcasestr(text, "bone index")) {
        return;
    }
    for (size_t i = 0; i < COUNT_OF(signs); i++) {
        if (strcasestr(text, signs[i])) {
            input_report((input_file *)user, "the file is damaged; assimp says%.*s",
                         (int)strcspn(text, "\n"), text);
        }
    }
}

// Runs in a process of its own, whose end frees the scene.
static bool import_scene(input_file *input, polygon_mesh *polygons) {
    aiAttachLogStream(&(struct aiLogStream){watch_log, (char *)input});
    struct aiPropertyStore *settings = aiCreatePropertyStore();
    aiSetImportPropertyInteger(settings, AI_CONFIG_IMPORT_NO_SKELETON_MESHES, 1);
    aiSetImportPropertyInteger(settings, AI_CONFIG_IMPORT_COLLADA_IGNORE_UP_DIRECTION, 1);
    scene_walk walk = {
        .scene = aiImportFileExWithProperties(input->name, aiProcess_ValidateDataStructure, NULL,
                                              settings),
        .polygons = polygons,
        .stores_float32 = input_has_suffix(input, "gltf") || input_has_suffix(input, "glb") ||
                          input_has_suffix(input, "3ds"),
        .lower = {INFINITY, INFINITY, INFINITY},
        .upper = {-INFINITY, -INFINITY, -INFINITY},
    };
    if (!walk.scene || input->failed) {
        return INPUT_FAIL(input, "assimp cannot read it: %s", aiGetErrorString());
    }
    // Assimp turns these formats so that y is up. Queries are in the file's own coordinates.
    static const placement AS_IT_IS = {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}};
    static const placement TURNED_BACK = {{{1, 0, 0, 0}, {0, 0, -1, 0}, {0, 1, 0, 0}}};
    bool is_turned = input_has_suffix(input, "dxf") || input_has_suffix(input, "3ds") ||
                     input_has_suffix(input, "ifc");
    polygons->is_float32 = true;
    return add_node(&walk, is_turned ? &TURNED_BACK : &AS_IT_IS, walk.scene->mRootNode) &&
           (polygons->vertices.bytes > 0 || INPUT_FAIL(input, "the scene has no mesh")) &&
           check_precision(input, &walk);
}

// A GLB file starts with its magic, its version and its length.
static bool check_glb_length(input_file *input) {
    const unsigned char *header = input_starts_with(input, "glTF") ? input_bytes(input, 12) : NULL;
    unsigned long length = header ? load_bits(header + 8, 4, false) : 0;
    return (int64_t)length <= input->size ||
           INPUT_FAIL(input, "the file is cut short: its header declares %lu bytes", length);
}

bool assimp_read_mesh(input_file *input, polygon_mesh *polygons) {
    const char *suffix = strrchr(input->name, '.');
    if (!suffix || input->size < 0) {
        return INPUT_FAIL(input, "not a PLY, OBJ, STL or OFF file; other formats must be in a file "
                                 "with their suffix");
    }
    // Its own reader of PLY would take a damaged one.
    if (input_has_suffix(input, "ply") || !aiIsExtensionSupported(suffix)) {
        return INPUT_FAIL(input, "not a mesh in a known format, such as PLY, OBJ, STL or glTF");
    }
    return check_glb_length(input) && isolate_reader(import_scene, input, polygons);
}

#endif
