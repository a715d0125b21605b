#include "transform.h"

#include "allocate.h"
#include "files/number.h"
#include "report.h"

#include <boxwood/files.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

enum { COLUMNS = 4, MAX_ROWS = 5 }; // one row too many, so that a longer matrix shows

// Brackets too, so that a matrix can be pasted as NumPy, JSON or MATLAB print it.
static const char SEPARATORS[] = " \t\r\n,;[]()";

// Tools that compute in float32 leave this much in the last row.
static const double ROUNDING = 1e-6;

typedef struct matrix_numbers {
    double values[MAX_ROWS * COLUMNS];
    int64_t count; // may be more than `values` holds
} matrix_numbers;

static bool is_numbers(const char *source) {
    source += strspn(source, SEPARATORS);
    return strchr("+-.0123456789", *source) && strpbrk(source, SEPARATORS) &&
           !strchr(source, '/') && access(source, F_OK) != 0;
}

static bool parse_numbers(const char *source, matrix_numbers *numbers) {
    char *text = allocate(strlen(source) + 1, 1);
    if (!text) {
        return false;
    }
    memcpy(text, source, strlen(source) + 1);
    bool ok = true;
    for (char *word = strtok(text, SEPARATORS); ok && word; word = strtok(NULL, SEPARATORS)) {
        double *value = &numbers->values[(size_t)numbers->count++ % COUNT_OF(numbers->values)];
        ok = number_parse(word, value) ||
             FAIL("--transform: there is no such file, and \"%.40s\" is not a number", word);
    }
    free(text);
    return ok &&
           (numbers->count == 12 || numbers->count == 16 ||
            FAIL("--transform: expected 12 or 16 numbers, but found %d", (int)numbers->count));
}

static bool read_file(const char *path, matrix_numbers *numbers) {
    bxw_table *table = NULL;
    bxw_error error;
    int64_t row_count = 0;
    bool ok =
        succeeded(bxw_table_open(input_path(path), BXW_TABLE_MATRIX, &table, &error), &error) &&
        succeeded(bxw_table_read(table, numbers->values, MAX_ROWS, &row_count, &error), &error) &&
        (row_count == 3 || row_count == 4 ||
         FAIL("%s: expected 3 or 4 rows of a matrix, but found %d%s", input_name(path),
              (int)row_count, row_count == MAX_ROWS ? " or more" : ""));
    numbers->count = row_count * COLUMNS;
    bxw_table_close(table);
    return ok;
}

// Whether every `step`th value is that of 0 0 0 1.
static bool is_affine_end(const double *values, size_t step) {
    for (size_t i = 0; i < COLUMNS; i++) {
        if (fabs(values[i * step] - (i == COLUMNS - 1)) > ROUNDING) {
            return false;
        }
    }
    return true;
}

static double determinant(const transform *map) {
    const double (*m)[COLUMNS] = map->rows;
    double sum = 0;
    for (int i = 0; i < 3; i++) {
        int j = (i + 1) % 3, k = (i + 2) % 3;
        sum += m[0][i] * ((m[1][j] * m[2][k]) - (m[1][k] * m[2][j]));
    }
    return sum;
}

bool transform_read(transform *map, const char *source) {
    matrix_numbers numbers = {0};
    if (!(is_numbers(source) ? parse_numbers : read_file)(source, &numbers)) {
        return false;
    }
    for (int i = 0; i < numbers.count; i++) {
        if (!isfinite(numbers.values[i])) {
            return FAIL("--transform: row %d, column %d is not finite", 1 + (i / COLUMNS),
                        1 + (i % COLUMNS));
        }
    }
    if (numbers.count == 16 && !is_affine_end(numbers.values + 12, 1)) {
        return FAIL("--transform: the last row must be 0 0 0 1%s",
                    is_affine_end(numbers.values + 3, COLUMNS)
                        ? ", as the last column is; transpose the matrix"
                        : "");
    }
    memcpy(map->rows, numbers.values, sizeof map->rows);
    return determinant(map) != 0 ||
           FAIL("--transform: the matrix is singular; each row must end in its translation");
}

void transform_apply(const transform *map, double *points, int64_t count) {
    for (double *point = points; point < points + (3 * count); point += 3) {
        double x = point[0], y = point[1], z = point[2];
        for (int axis = 0; axis < 3; axis++) {
            const double *row = map->rows[axis];
            point[axis] = (row[0] * x) + (row[1] * y) + (row[2] * z) + row[3];
        }
    }
}
