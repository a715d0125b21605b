// The shells of trees (see query/solid/shell.h).
#ifndef BOXWOOD_API_SOLID_H
#define BOXWOOD_API_SOLID_H

#include "api/tree.h"
#include "query/solid/shell.h"

// The host's side of a shell. Those of a store form a list.
typedef struct bxw_shell_handle {
    struct bxw_shell_handle *next;
    bxw_block own, data; // the data starts with the bxw_shell
    bxw_block parts;     // see api/collide/parts.h
    bool changed;        // the tree has, since it got its shell
} bxw_shell_handle;

// Gives the tree, and all that it places, a shell if it has none. Any thread may call it.
bool bxw_solid_prepare(bxw_call *call, const bxw_tree *tree);

// Gives a tree that has a shell a new one, of its present capacity.
bool bxw_solid_renew(bxw_call *call, bxw_tree *tree);

// Ends every change to a tree.
bool bxw_solid_refresh(bxw_call *call, bxw_tree *tree);

// NULL if the tree has none.
static inline const bxw_shell_handle *bxw_shell_of(const bxw_tree *tree) {
    return __atomic_load_n(&tree->shell, __ATOMIC_ACQUIRE);
}

#endif
