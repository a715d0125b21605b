#include "corners.h"

#include <math.h>
#include <stddef.h>

// Hoare's selection. Pivots are scattered, so that no ordinary outline makes it quadratic.
static void put_median_in_place(ring_corner **list, uint32_t count, int axis) {
    const int64_t middle = count / 2;
    uint64_t draw = count;
    for (int64_t first = 0, last = count - 1; first < last;) {
        draw = (draw * 0x9e3779b97f4a7c15U) + 1;
        const double pivot = list[first + ((int64_t)(draw >> 32) % (last - first + 1))]->at[axis];
        int64_t low = first, high = last;
        while (low <= high) {
            if (list[low]->at[axis] < pivot) {
                low++;
            } else if (list[high]->at[axis] > pivot) {
                high--;
            } else {
                ring_corner *swapped = list[low];
                list[low++] = list[high];
                list[high--] = swapped;
            }
        }
        first = middle > high ? low : first;
        last = middle < low ? high : last;
    }
}

// NOLINTNEXTLINE(misc-no-recursion): each call halves the list.
ring_corner *corner_tree_build(ring_corner **list, uint32_t count) {
    if (count == 0) {
        return NULL;
    }
    double lower[2] = {INFINITY, INFINITY}, upper[2] = {-INFINITY, -INFINITY};
    for (uint32_t i = 0; i < count; i++) {
        for (int axis = 0; axis < 2; axis++) {
            const double at = list[i]->at[axis];
            lower[axis] = at < lower[axis] ? at : lower[axis];
            upper[axis] = at > upper[axis] ? at : upper[axis];
        }
    }
    put_median_in_place(list, count, upper[1] - lower[1] > upper[0] - lower[0]);
    const uint32_t middle = count / 2;
    ring_corner *node = list[middle];
    node->listed = true;
    node->listed_count = count;
    node->children[0] = corner_tree_build(list, middle);
    node->children[1] = corner_tree_build(list + middle + 1, count - middle - 1);
    for (int k = 0; k < 2; k++) {
        node->bounds[0][k] = lower[k];
        node->bounds[1][k] = upper[k];
        if (node->children[k]) {
            node->children[k]->parent = node;
        }
    }
    return node;
}

void corner_tree_remove(ring_corner *corner) {
    for (ring_corner *node = corner; corner->listed && node; node = node->parent) {
        node->listed_count--;
    }
    corner->listed = false;
}

static bool coincide(const double a[2], const double b[2]) {
    return a[0] == b[0] && a[1] == b[1];
}

// Rounding keeps the order of turns, so a box passes if any point in it does.
static bool box_meets(const double lower[2], const double upper[2],
                      const double *const triangle[3]) {
    for (int k = 0; k < 3; k++) {
        const double *from = triangle[k], *to = triangle[(k + 1) % 3];
        const double leftmost[2] = {to[1] > from[1] ? lower[0] : upper[0],
                                    to[0] > from[0] ? upper[1] : lower[1]};
        // The cut that joins a hole to the outline visits its ends twice.
        if (!(turn(from, to, leftmost) >= 0) || (coincide(lower, from) && coincide(upper, from))) {
            return false;
        }
    }
    for (int axis = 0; axis < 2; axis++) {
        const double a = triangle[0][axis], b = triangle[1][axis], c = triangle[2][axis];
        if ((a < lower[axis] && b < lower[axis] && c < lower[axis]) ||
            (a > upper[axis] && b > upper[axis] && c > upper[axis])) {
            return false;
        }
    }
    return true;
}

// A corner on the outline's own two sides is on the other bank of a cut, unless it leads inwards.
static bool intrudes(const ring_corner *corner, const double *const triangle[3]) {
    for (int k = 0; k < 2; k++) {
        const double *from = triangle[k], *to = triangle[k + 1];
        if (turn(from, to, corner->at) == 0 && turn(from, to, corner->previous->at) <= 0 &&
            turn(from, to, corner->next->at) <= 0) {
            return false;
        }
    }
    return box_meets(corner->at, corner->at, triangle);
}

// NOLINTNEXTLINE(misc-no-recursion): the tree is balanced.
bool corner_tree_meets(const ring_corner *root, const double *const triangle[3]) {
    return root && root->listed_count && box_meets(root->bounds[0], root->bounds[1], triangle) &&
           ((root->listed && intrudes(root, triangle)) ||
            corner_tree_meets(root->children[0], triangle) ||
            corner_tree_meets(root->children[1], triangle));
}
