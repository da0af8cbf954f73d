/* Writes the journal through a shared mapping. An entry is in the kernel's hands as soon as it is
 * stored, so it outlives any end of the process, and it costs no system call. */
#include "npu.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

enum { SMALLEST_WINDOW = 1 << 16, LARGEST_WINDOW = 1 << 20 };

static void fail(int error) {
    npu.journal.has_failed = true;
    __atomic_store_n(&npu.settings->journal_errno, (uint32_t)error, __ATOMIC_RELAXED);
}

static void unmap_window(void) {
    if (npu.journal.window) munmap(npu.journal.window, npu.journal.window_size);
    npu.journal.window = NULL;
    npu.journal.window_offset = npu.journal.window_size = 0;
}

/* Takes the disk's blocks now: a store into a hole on a full disk would kill the program.
 * So would growing past the limit on the size of files. */
static int reserve(int file, size_t offset, size_t size) {
    struct rlimit limit;
    if (!getrlimit(RLIMIT_FSIZE, &limit) && offset + size > limit.rlim_cur) return EFBIG;
    int error;
    while ((error = posix_fallocate(file, (off_t)offset, (off_t)size)) == EINTR) continue;
    return error;
}

/* The file is opened anew each time, because a program may close descriptors that are not its. */
static int move_window(size_t needed) {
    size_t page = (size_t)sysconf(_SC_PAGESIZE), used = npu.journal.size;
    size_t offset = used / page * page;
    size_t size = used - offset + needed + (used < LARGEST_WINDOW ? used : LARGEST_WINDOW);
    size = (size / SMALLEST_WINDOW + 1) * SMALLEST_WINDOW;
    unmap_window();
    int file = open(npu.journal.path, O_RDWR | O_CLOEXEC);
    if (file < 0) return errno;
    int error = reserve(file, offset, size);
    if (!error) {
        void *window = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, (off_t)offset);
        if (window == MAP_FAILED) {
            error = errno;
        } else {
            npu.journal.window = window;
            npu.journal.window_offset = offset;
            npu.journal.window_size = size;
        }
    }
    close(file);
    return error;
}

bool journal_is_open(void) { return npu.journal.path[0]; }

/* A journal opens with its first record, so a child that reports nothing leaves no capture. */
void journal_open(void) {
    if (journal_is_open() || npu.journal.has_failed || !npu.journal.folder[0]) return;
    snprintf(npu.journal.path, sizeof npu.journal.path, "%s/journal-XXXXXX", npu.journal.folder);
    int file = mkostemp(npu.journal.path, O_CLOEXEC);
    if (file < 0) {
        fail(errno);
        return;
    }
    close(file);
    if (npu.state == STARTED) journal_start();
    journal_all_names();
}

void journal_close(void) {
    unmap_window();
    npu.journal.path[0] = '\0';
    npu.journal.size = 0;
}

void journal_discard(void) {
    if (journal_is_open()) unlink(npu.journal.path);
    journal_close();
}

void journal_write(struct entry_head head, const void *body, size_t size, const void *tail,
                   size_t tail_size) {
    journal_open();
    if (!journal_is_open() || npu.journal.has_failed) return;
    size_t total = sizeof head + size + tail_size, padded = (total + 7) / 8 * 8;
    if (npu.journal.size + padded > npu.journal.window_offset + npu.journal.window_size) {
        int error = move_window(padded);
        if (error) {
            fail(error);
            return;
        }
    }
    size_t offset = npu.journal.size - npu.journal.window_offset;
    struct entry_head *place = (void *)(npu.journal.window + offset);
    *place = head;
    if (size) memcpy(place + 1, body, size);
    if (tail_size) memcpy((uint8_t *)(place + 1) + size, tail, tail_size);
    /* Last, so that a kill leaves the entry whole or not at all. */
    __atomic_store_n(&place->size, (uint32_t)total, __ATOMIC_RELEASE);
    npu.journal.size += padded;
}
