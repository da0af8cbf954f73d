/* The fake NPU as a C library: its state, and what its files offer each other.
 *
 * Each of CANN's library names gets a copy of all the code, so a program may link any of them.
 * The copies share `npu`, which is in libmscodec_state.so. No file may have state of its own. */
#ifndef NPU_H
#define NPU_H

#define _GNU_SOURCE
#include <limits.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>

#include "journal.h"
#include "mscodec.h"

#define EXPORTED __attribute__((visibility("default")))
#define UNUSED __attribute__((unused))

enum { MAX_DEVICES = 64, NO_DEVICE = -1 };

enum result_code {
    REFUSED = -1,
    NOT_COLLECTING = 6,
    ACL_BAD_ARGUMENT = 100000,
    ACL_REPEATED_INIT = 100002,
    ACL_PROFILING_ALREADY = 100042,
    ACL_NOT_PROFILING = 100043,
    BAD_ARGUMENT = 107000,
    NO_SUCH_DEVICE = 107001,
    NO_DEVICE_SET = 107002,
    OTHER_DEVICES_STREAM = 107003,
    BAD_HANDLE = 107017,
    ACL_UNSUPPORTED = 200007,
    NO_MEMORY = 207001,
    NO_FREE_STREAM = 207008,
    UNKNOWN_KERNEL = 507000,
    REPEATED_STUB = 507028,
};

/* Bits of the switch word. */
enum {
    ACL_CALLS = 0x1,
    TASK_DETAILS = 0x2,
    MARKERS = 0x80,
    RUNTIME_CALLS = 0x100,
    TASK_TIMES = 0x800,
    TASK_TRACKS = 0x4000000,
};

enum collector_state { NOT_LOADED, LOADED, INITIALISED, STARTED, STOPPED };

enum table {
    BINARIES,
    CONFIGS,
    DOMAINS,
    DOMAINS_BY_NAME,
    FUNCTIONS,
    NAMES,
    RANGES,
    STREAMS,
    TYPE_NAMES,
    TABLES
};

struct stream {
    bool exists;
    int device;
    uint16_t id;
    /* By this time its last task has ended. */
    uint64_t idle_ns;
};

struct npu {
    pthread_once_t set_up;
    /* `lock` guards all below. `commands` is taken first, and keeps callbacks in turn. */
    pthread_mutex_t lock, commands;
    struct settings *settings;
    uint64_t last_tick, skipped_ns;

    struct {
        /* `folder` is empty outside `mscodec run`, and `path` while no journal is open. */
        char folder[PATH_MAX - 32], path[PATH_MAX];
        uint8_t *window;
        size_t window_offset, window_size, size;
        bool has_failed;
    } journal;

    enum collector_state state;
    /* True until the program calls aclprofInit: profiling follows the devices, as under msprof. */
    bool is_automatic, has_called_acl_init;
    /* The word of each device's start, and all of them together for the host. */
    uint64_t device_words[MAX_DEVICES], switch_word;
    uint64_t start_tick;
    /* A bit for each device: those that some thread has set, and those to profile. */
    uint64_t set_devices, profiled_devices;
    unsigned captures;
    char capture_path[PATH_MAX + 64];
    struct callback *callbacks;

    void *tables[TABLES], *allocations;
    struct name *first_name, *last_name;
    struct stream *streams[MAX_DEVICES];
    uint64_t last_handle, last_mark_id;
};

struct npu_thread {
    uint32_t id;
    int device;
};

extern EXPORTED struct npu npu __asm__("mscodec_npu");
extern EXPORTED _Thread_local struct npu_thread this_thread __asm__("mscodec_npu_thread");

/* process.c. Unless a comment says otherwise, the functions of this header need the lock. */
void lock(void);
void unlock(void);
/* A call that may run callbacks holds the lock between these two. */
struct turn {
    bool is_ours;
};
struct turn begin_turn(void);
int32_t end_turn(struct turn turn, int32_t code);
uint32_t thread_id(void);
void notice(enum notice what);

/* clock.c */
uint64_t next_tick(void);
uint64_t tick_to_ns(uint64_t tick);
void wait_until(uint64_t ns);

/* journal.c */
void journal_write(struct entry_head head, const void *body, size_t size, const void *tail,
                   size_t tail_size);
bool journal_is_open(void);
void journal_open(void);
void journal_close(void);
void journal_discard(void);

/* tables.c: objects by key. A handle is a key, so a bad one is never followed as a pointer. */
void *table_find(enum table table, uint64_t key);
bool table_add(enum table table, uint64_t key, void *object);
void *table_remove(enum table table, uint64_t key);
void *new_handle(enum table table, void *object);

/* names.c */
uint64_t keep_name(const char *text, size_t size);
void keep_type_name(uint16_t level, uint32_t type, const char *text);
void journal_all_names(void);

/* records.c */
void keep_record(enum entry_kind kind, bool aging, const void *record, size_t size);
bool is_switched_on(uint64_t bit);

/* collector.c. The lock is released while a callback runs. */
void journal_start(void);
void load_collector(void);
void on_device_set(int device);
void start_profiling(uint64_t switch_word, uint64_t devices);
enum fate { SAVE, DISCARD };
void stop_profiling(uint64_t devices, enum fate capture);
void finalise_profiling(void);

/* calls.c: a call of the runtime. It holds the lock from `begin_call` to `end_call`. */
struct call {
    uint16_t level;
    uint32_t type;
    /* Null for a call that leaves no Api. */
    const char *name;
    uint64_t begin;
};
struct call begin_call(uint32_t type, const char *name);
int32_t end_call(struct call call, int32_t code);
uint64_t begin_tick(void);
/* A call of ACL holds the lock only inside these two. */
struct call begin_acl_call(uint32_t number, const char *name);
int32_t end_acl_call(struct call call, int32_t code);

/* streams.c */
bool is_device(int64_t device);
struct stream *created_stream(void *handle);
int32_t find_stream(void *handle, struct stream **stream);
void queue_task(struct stream *stream, uint64_t begin, struct task task,
                const mscodec_trace_user_data *mark);
void queue_mark(struct stream *stream, mscodec_trace_user_data mark);

#endif
