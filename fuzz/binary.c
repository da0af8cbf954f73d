/* fuzz SEED COUNT < FILE: gives the ELF reader damaged copies of a file with the kernel `k`.
 * Each copy is an allocation of its exact size, so a sanitizer sees any read outside it. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "binary.h"

static size_t below(size_t limit) { return (size_t)random() % limit; }

/* Offsets and sizes go wrong near 0, near the file's size, and where a sum overflows. */
static void damage(uint8_t *data, size_t size) {
    const uint64_t values[] = {below(8), below(256), below(size), size - below(4), -below(size),
                               (uint64_t)1 << below(64)};
    size_t width = (size_t)1 << below(4), at = below(size);
    if (at + width <= size) memcpy(data + at, &values[below(6)], width);
}

int main(int count, char **arguments) {
    static uint8_t file[1 << 16];
    size_t file_size = fread(file, 1, sizeof file, stdin);
    long results[DAMAGED_ELF + 1] = {0};
    if (count != 3 || !file_size) return 2;
    srandom((unsigned)atol(arguments[1]));
    for (long left = atol(arguments[2]); left > 0; left--) {
        size_t size = below(8) ? file_size : 1 + below(file_size);
        uint8_t *data = memcpy(malloc(size), file, size);
        for (size_t times = 1 + below(12); times; times--) damage(data, size);
        struct kernel kernel = {.name = "k", .name_size = below(2)};
        results[find_kernel(data, size, &kernel)]++;
        if (memchr(kernel.name, 0, kernel.name_size) || kernel.ratio > 7) abort();
        free(data);
    }
    printf("found %ld, no such kernel %ld, not ELF %ld, damaged %ld\n", results[KERNEL_FOUND],
           results[NO_SUCH_KERNEL], results[NOT_ELF], results[DAMAGED_ELF]);
    /* A search that never got past the first checks would prove nothing. */
    return !results[KERNEL_FOUND] || !results[NO_SUCH_KERNEL];
}
