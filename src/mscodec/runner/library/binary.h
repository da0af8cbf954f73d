/* Reads from a kernel's ELF file which cores it runs on. It needs nothing else of the library. */
#ifndef BINARY_H
#define BINARY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum search_result { KERNEL_FOUND, NO_SUCH_KERNEL, NOT_ELF, DAMAGED_ELF };

struct kernel {
    /* Without a suffix, and not ended by NUL. */
    const char *name;
    size_t name_size;
    /* The type of its track, and for a MIX kernel the ratio of its blocks. */
    uint16_t type, ratio;
};

/* `kernel` comes with a name, or an empty one for the first kernel, and with the type that the
 * magic number gives. What the file says replaces these. The name may then point into `data`. */
enum search_result find_kernel(const uint8_t *data, size_t size, struct kernel *kernel);

#endif
