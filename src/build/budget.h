// Plans the collapse of least cost: for each binary node and each number of slots that its subtree
// may take in a wide node, how many go to the left. After Ylitie, Karras and Laine, "Efficient
// Incoherent Ray Traversal on GPUs Through Compressed Wide BVHs", 2017.
#ifndef BOXWOOD_BUILD_BUDGET_H
#define BOXWOOD_BUILD_BUDGET_H

#include "boxwood/detail/children.h"
#include "build/binary.h"

// A face's test against a visit to a wide node, as measured on GPUs.
#define BUDGET_FACE_COST 0.7F

typedef struct BXW_ALIGN16 budget_node {
    float costs[BXW_WIDE_SLOTS - 1]; // with one slot and more; infinite beyond one a face
    uint32_t lefts;                  // four bits for each number of slots, from one
} budget_node;

BXW_SHARED budget_node *budget_divide(bxw_arena *arena, uint32_t count) {
    return ARENA_TAKE(arena, budget_node, count);
}

BXW_SHARED uint32_t budget_left(const bxw_build_job *job, uint32_t link, uint32_t slots) {
    return ((const budget_node *)job->stage)[link & BXW_LINK_INDEX].lefts >> (4 * (slots - 1)) & 7U;
}

BXW_SHARED budget_node budget_of(const bxw_build_job *job, bxw_binary_child child) {
    budget_node node = {{binary_area(job, child) * BUDGET_FACE_COST, INFINITY, INFINITY, INFINITY,
                         INFINITY, INFINITY, INFINITY},
                        0};
    if (!(child.link & BXW_LEAF)) {
        load_fresh(&node, (const budget_node *)job->stage + (child.link & BXW_LINK_INDEX),
                   sizeof node);
    }
    return node;
}

BXW_SHARED void budget_plan(const bxw_build_job *job, uint32_t index) {
    const bxw_binary_child self = *binary_seat(job, job->seats[index]);
    const bxw_binary_child *children = job->binary[index].children;
    const budget_node left = budget_of(job, children[0]);
    const budget_node right = budget_of(job, children[1]);
    const uint32_t width = bxw_umin(bxw_layout_width(job->plan.layout), self.count);
    const float area = binary_area(job, self);
    budget_node node = {{0}, 0};
    BXW_UNROLL
    for (uint32_t slots = 2; slots <= BXW_WIDE_SLOTS; slots++) {
        // Where no cost is a number, any split that both sides have the faces for will do.
        uint32_t choice = bxw_umin(children[0].count, slots - 1);
        float least = INFINITY;
        BXW_UNROLL
        for (uint32_t taken = 1; taken < slots; taken++) {
            const float cost = left.costs[taken - 1] + right.costs[slots - taken - 1];
            choice = cost < least ? taken : choice;
            least = bxw_min(cost, least);
        }
        node.lefts |= choice << (4 * (slots - 1));
        if (slots < BXW_WIDE_SLOTS) {
            node.costs[slots - 1] = least;
        }
        node.costs[0] = slots == width ? area + least : node.costs[0];
    }
    if (self.link & BINARY_WHOLE) {
        node.costs[0] = area * BUDGET_FACE_COST * (float)self.count;
    }
    ((budget_node *)job->stage)[index] = node;
}

BXW_SHARED void budget_step(const bxw_build_job *job, const void *unused, uint32_t place) {
    (void)unused;
    for (uint32_t seat = job->seats[job->count + place];
         seat && atomic_meet(&job->joints[seat / 2]); seat = job->seats[seat / 2]) {
        budget_plan(job, seat / 2);
    }
}

TEAM_FUNCTION void budget_stage(const bxw_team *team) {
    TEAM_EACH(team, budget_step, NULL, team->job->count);
}

#endif
