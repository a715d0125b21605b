// Makes trees from saved bytes, which it does not trust.
#ifndef BOXWOOD_API_SAVED_READ_H
#define BOXWOOD_API_SAVED_READ_H

#include "api/saved/format.h"

// Whether bytes start as those of a version that can be read.
bool bxw_saved_check_head(bxw_call *call, const void *bytes, size_t size);

#endif
