/* Objects by a 64-bit key, in the C library's search trees. */
#include "npu.h"

#include <search.h>

/* No address is like this, so a handle equals no stub that a program registers. */
#define HANDLE_BASE UINT64_C(0x4D53000000000000)

struct row {
    uint64_t key;
    void *object;
};

static int compare_keys(const void *left, const void *right) {
    uint64_t a = ((const struct row *)left)->key, b = ((const struct row *)right)->key;
    return (a > b) - (a < b);
}

static struct row *find_row(enum table table, uint64_t key) {
    struct row **found = tfind(&(struct row){.key = key}, &npu.tables[table], compare_keys);
    return found ? *found : NULL;
}

void *table_find(enum table table, uint64_t key) {
    struct row *row = find_row(table, key);
    return row ? row->object : NULL;
}

/* The key must be new. False if memory has run out, also if that made `object` null. */
bool table_add(enum table table, uint64_t key, void *object) {
    struct row *row = object ? malloc(sizeof *row) : NULL;
    if (!row) return false;
    *row = (struct row){key, object};
    if (tsearch(row, &npu.tables[table], compare_keys)) return true;
    free(row);
    return false;
}

void *table_remove(enum table table, uint64_t key) {
    struct row *row = find_row(table, key);
    if (!row) return NULL;
    void *object = row->object;
    tdelete(row, &npu.tables[table], compare_keys);
    free(row);
    return object;
}

/* Handles are never used twice, so a stale one stays bad. Null if memory has run out. */
void *new_handle(enum table table, void *object) {
    uint64_t key = HANDLE_BASE + ++npu.last_handle * 16;
    return table_add(table, key, object) ? (void *)(uintptr_t)key : NULL;
}
