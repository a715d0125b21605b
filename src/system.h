// All that the library asks of the operating system, but for starting threads.
#ifndef BOXWOOD_SYSTEM_H
#define BOXWOOD_SYSTEM_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

// The cores that this process may use, by its affinity and its quota.
int bxw_core_count(void);
int64_t bxw_memory_bytes(void);
// Never 0.
int64_t bxw_process_id(void);
// From a clock that only runs forwards.
double bxw_now_ms(void);

enum { BXW_HUGE_PAGE = 2 << 20 };

// For memory from the start of a page.
void bxw_prefer_huge_pages(void *start, size_t bytes);

// Sleeps if the word holds `value`, until it is woken or for any shorter time.
void bxw_sleep_on(const uint32_t *word, uint32_t value);
void bxw_wake_all(const uint32_t *word);

// These two return 0 or a value of errno.

int bxw_file_size(FILE *file, size_t *bytes);

// Has `fill` write a new file, which takes the place of any at `path` once it is whole and on the
// disk. A device, a pipe or a link to nothing is written directly. If `fill` fails, it leaves the
// cause in errno.
int bxw_file_replace(const char *path, bool (*fill)(void *user, FILE *file), void *user);

#endif
