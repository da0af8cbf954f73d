/* What a process needs once: its settings, its locks, and a fresh start after a fork. */
#include "npu.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static struct settings *map_settings(const char *path) {
    struct stat status;
    void *settings = MAP_FAILED;
    int file = open(path, O_RDWR | O_CLOEXEC);
    if (file < 0) return NULL;
    /* The lock lasts as long as the mapping, so the runner sees when all processes have ended. */
    flock(file, LOCK_SH);
    if (!fstat(file, &status) && (size_t)status.st_size > sizeof(struct settings))
        settings = mmap(NULL, (size_t)status.st_size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    close(file);
    return settings == MAP_FAILED ? NULL : settings;
}

/* Outside `mscodec run` the calls still work: on one device, where tasks take no time. */
static struct settings *settings_without_runner(void) {
    static union {
        struct settings settings;
        char with_no_durations[sizeof(struct settings) + 1];
    } plain;
    plain.settings.tick_ns = plain.settings.devices = plain.settings.cube_cores = 1;
    plain.settings.copy_bytes_per_ns = UINT64_MAX;
    plain.settings.streams = UINT16_MAX;
    strcpy(plain.settings.soc_version, "Ascend910B1");
    return &plain.settings;
}

static void make_locks(void) {
    npu.lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    pthread_mutexattr_t recursive; /* a callback may register another, or set a device */
    pthread_mutexattr_init(&recursive);
    pthread_mutexattr_settype(&recursive, PTHREAD_MUTEX_RECURSIVE);
    pthread_mutex_init(&npu.commands, &recursive);
}

/* The child keeps its devices, kernels and names, and gets a capture of its own. */
static void after_fork_in_child(void) {
    journal_close();
    this_thread.id = 0;
    npu.captures = 0;
    npu.capture_path[0] = '\0';
    npu.start_tick = next_tick();
    unlock();
    make_locks();
}

static void set_up(void) {
    const char *path = getenv("MSCODEC_RUN");
    const char *slash = path ? strrchr(path, '/') : NULL;
    npu.settings = slash ? map_settings(path) : NULL;
    npu.is_automatic = npu.settings != NULL;
    if (!slash)
        fputs("mscodec: the fake NPU records nothing outside `mscodec run`\n", stderr);
    else if (!npu.settings)
        fprintf(stderr, "mscodec: the fake NPU records nothing: %s: %m\n", path);
    if (npu.settings)
        snprintf(npu.journal.folder, sizeof npu.journal.folder, "%.*s", (int)(slash - path), path);
    else
        npu.settings = settings_without_runner();
    make_locks();
    pthread_atfork(lock, unlock, after_fork_in_child);
    notice(WAS_CALLED);
}

void lock(void) {
    pthread_once(&npu.set_up, set_up);
    pthread_mutex_lock(&npu.lock);
}

void unlock(void) { pthread_mutex_unlock(&npu.lock); }

/* The running callback may wait for a lock that this thread holds, such as Python's. So after a
 * second the call goes ahead out of turn. */
struct turn begin_turn(void) {
    struct timespec deadline;
    pthread_once(&npu.set_up, set_up);
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec++;
    struct turn turn = {.is_ours = !pthread_mutex_timedlock(&npu.commands, &deadline)};
    lock();
    return turn;
}

int32_t end_turn(struct turn turn, int32_t code) {
    unlock();
    if (turn.is_ours) pthread_mutex_unlock(&npu.commands);
    return code;
}

uint32_t thread_id(void) {
    if (!this_thread.id) this_thread.id = (uint32_t)syscall(SYS_gettid);
    return this_thread.id;
}

void notice(enum notice what) { __atomic_fetch_or(&npu.settings->notices, what, __ATOMIC_RELAXED); }
