/* What a program and `mscodec run` tell each other. _journal.py has the same layouts.
 * The format is private: both sides always come from one installation. */
#ifndef JOURNAL_H
#define JOURNAL_H

#include <stdint.h>

/* What the user should hear of, besides the captures. */
enum notice { WAS_CALLED = 1, CLOCK_READ_EARLY = 2, RECORD_DROPPED = 4, DAMAGED_BINARY = 8 };

/* The file that MSCODEC_RUN names. Every process of a run maps it. It is written before the
 * program starts, so a process can tell of an error even when the disk is full. */
struct settings {
    uint32_t notices, journal_errno;
    /* The clock read `first_tick` at the CLOCK_MONOTONIC time `origin_ns`. */
    uint64_t origin_ns, first_tick, tick_ns;
    uint64_t switch_word;
    /* A bit for each device. */
    uint64_t devices;
    uint64_t streams, cube_cores;
    /* At most so long after its launch, or after the task before it, a task starts. */
    uint64_t latency_ns, gap_ns;
    uint64_t kernel_ns, trace_ns, copy_ns, copy_bytes_per_ns;
    char soc_version[32], output[4096];
    /* For each kernel with a duration of its own: its name, NUL, the nanoseconds as text, NUL.
     * An empty name ends the list. */
    char durations[];
};

/* A journal is a file of entries, which ends where a `size` is 0. It becomes one capture. */
struct entry_head {
    /* `size` counts this head and the body. The next entry begins at a multiple of 8. */
    uint32_t size;
    uint16_t kind, aging;
    uint64_t tick;
};

enum entry_kind {
    ENTRY_API,        /* an Api or an Event */
    ENTRY_COMPACT,    /* a record */
    ENTRY_ADDITIONAL, /* a record */
    ENTRY_TASK,       /* struct task, and the step mark of a trace task */
    ENTRY_NAME,       /* a u64 id, and the name */
    ENTRY_TYPE_NAME,  /* a u64 of level << 32 | type, and the name */
    ENTRY_START,      /* struct start, and the name of the capture's folder */
    ENTRY_STOP,
};

struct task {
    uint64_t duration_ns, name_id;
    uint32_t thread_id;
    uint16_t type, device, stream, blocks, args_size, ratio;
};

struct start {
    uint64_t switch_word, devices, process_id;
};

#endif
