#include "formats.h"

#include <boxwood/saved.h>

enum { SAMPLE_BYTES = 1 << 14 };

static const file_format PLY = {.read_mesh = ply_read_mesh, .open_table = ply_open_table};
static const file_format NPY = {.open_table = npy_open_table};
static const file_format TREE = {.is_tree = true};
static const file_format OBJ = {.read_mesh = obj_read_mesh};
static const file_format OFF = {.read_mesh = off_read_mesh};
static const file_format STL = {.read_mesh = stl_read_mesh};
static const file_format GLTF = {.read_mesh = assimp_read_mesh};
static const file_format OTHER = {.read_mesh = assimp_read_mesh, .open_table = text_open_table};

static bool check_is_supported(input_file *input) {
    static const char COMPRESSED[] = "the file is compressed; unpack it, or pipe it in";
    static const char WIDE[] = "this is UTF-16 text; save it as UTF-8";
    static const struct {
        const char *start, *message;
    } kinds[] = {
        {"\x1F\x8B", COMPRESSED},
        {"\xFD\x37zXZ", COMPRESSED},
        {"\x28\xB5\x2F\xFD", COMPRESSED},
        {"BZh9", COMPRESSED},
        {"\xFF\xFE", WIDE},
        {"\xFE\xFF", WIDE},
        {"LASF", "LAS and LAZ are not supported; export the points as PLY or text"},
        {"ASTM-E57", "E57 is not supported; export the points as PLY or text"},
        {"# .PCD", "PCD is not supported; export the points as PLY or text"},
        {"ISO-10303-21", "STEP holds surfaces, not triangles; export the model as STL or OBJ"},
    };
    // IFC is STEP too, but assimp makes triangles of it.
    for (size_t i = 0; i < COUNT_OF(kinds) && !input_has_suffix(input, "ifc"); i++) {
        if (input_starts_with(input, kinds[i].start)) {
            return INPUT_FAIL(input, "%s", kinds[i].message);
        }
    }
    if (input_has_suffix(input, "xlsx") || input_has_suffix(input, "xls") ||
        input_has_suffix(input, "ods")) {
        return INPUT_FAIL(input, "this is a workbook; save the sheet as CSV");
    }
    return !input_has_suffix(input, "npz") ||
           INPUT_FAIL(input, "this is an archive of arrays; save one with numpy.save");
}

static const file_format *by_magic(input_file *input) {
    if (stl_length_fits(input)) {
        return &STL; // Its first 80 bytes may be anything.
    }
    if (input_starts_with(input, BXW_SAVED_MAGIC)) {
        return &TREE;
    }
    if (input_starts_with(input, "\x93NUMPY")) {
        return &NPY;
    }
    return input_starts_with(input, "ply") ? &PLY : NULL;
}

static const file_format *by_suffix(const input_file *input) {
    static const struct {
        const char *suffix;
        const file_format *format;
    } names[] = {{"obj", &OBJ}, {"off", &OFF}, {"stl", &STL}, {"gltf", &GLTF}, {"glb", &GLTF}};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (input_has_suffix(input, names[i].suffix)) {
            return names[i].format;
        }
    }
    return NULL;
}

// For pipes, which have no suffix. The first word outside comments tells the text formats apart.
static const file_format *by_content(input_file *input) {
    size_t length = SAMPLE_BYTES;
    const char *start = input_peek(input, &length);
    char text[SAMPLE_BYTES + 1] = {0};
    memcpy(text, start, length);
    if (strlen(text) < length) {
        return input->size < 0 && strncmp(text, "glTF", 4) != 0 ? &STL : &OTHER;
    }
    char *word = text + strspn(text, " \t\r\n");
    while (*word == '#') {
        word += strcspn(word, "\r\n");
        word += strspn(word, " \t\r\n");
    }
    bool has_vertex = strncmp(word, "v ", 2) == 0 || strstr(word, "\nv ");
    bool has_facet = strcasestr(word, "facet") || strcasestr(word, "endsolid");
    word[strcspn(word, " \t\r\n0123456789")] = '\0';
    if (has_vertex && is_one_of(word, "v vn vt o g s mtllib usemtl")) {
        return &OBJ;
    }
    if (has_facet && is_word(word, "solid")) {
        return &STL;
    }
    return is_one_of(word, "OFF COFF NOFF CNOFF STOFF") ? &OFF : &OTHER;
}

bool format_detect(input_file *input, file_format *format) {
    const file_format *found = by_magic(input);
    if (!found && !check_is_supported(input)) {
        return false;
    }
    found = found ? found : by_suffix(input);
    *format = *(found ? found : by_content(input));
    return !input->failed;
}
