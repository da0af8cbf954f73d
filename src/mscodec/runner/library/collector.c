/* The collector's states, and the commands that tell callbacks of them. */
#include "npu.h"

#include <stdio.h>
#include <time.h>
#include <unistd.h>

#define OP_DETAIL UINT64_C(0x80000000)

enum { CONTROL = 1 };
enum command_type { INIT, START, STOP, FINALISE };

struct command {
    uint64_t switch_word, switch_word_high;
    uint32_t device_count, devices[MAX_DEVICES], model, type, cache_flag;
    char path_and_options[5136];
};
_Static_assert(sizeof(struct command) == 5424, "a command has the size that CANN gives it");

typedef int32_t (*callback_function)(uint32_t kind, void *data, uint32_t size);

struct callback {
    struct callback *next;
    uint32_t module;
    callback_function function;
};

static void send_to(const struct callback *callback, enum command_type type, uint64_t switch_word,
                    uint64_t devices) {
    struct command command = {.switch_word = switch_word, .model = UINT32_MAX, .type = type};
    for (uint32_t device = 0; device < MAX_DEVICES; device++)
        if (devices >> device & 1) command.devices[command.device_count++] = device;
    unlock();
    callback->function(CONTROL, &command, sizeof command);
    lock();
}

static void send_to_all(enum command_type type, uint64_t switch_word, uint64_t devices) {
    for (struct callback *callback = npu.callbacks; callback; callback = callback->next)
        send_to(callback, type, switch_word, devices);
}

static void send_starts(uint64_t devices) {
    for (int device = 0; device < MAX_DEVICES; device++) {
        if (!(devices >> device & 1)) continue;
        send_to_all(INIT, 0, UINT64_C(1) << device);
        send_to_all(START, npu.device_words[device], UINT64_C(1) << device);
    }
}

/* The letters come from the clock: after an exec, one process id may have two first captures. */
static void name_capture(void) {
    struct timespec now;
    struct tm parts;
    char date[32], letters[9] = {0};
    clock_gettime(CLOCK_REALTIME, &now);
    strftime(date, sizeof date, "%Y%m%d%H%M%S", gmtime_r(&now.tv_sec, &parts));
    for (int i = 0; i < 8; i++) letters[i] = (char)('A' + (now.tv_nsec >> 4 * i & 15));
    snprintf(npu.capture_path, sizeof npu.capture_path, "%.4000s/PROF_%06u_%.14s%03d_%08d%s",
             npu.settings->output, ++npu.captures, date, (int)(now.tv_nsec / 1000000), getpid(),
             letters);
}

void journal_start(void) {
    if (!npu.capture_path[0]) name_capture();
    const char *name = strrchr(npu.capture_path, '/') + 1;
    struct start start = {npu.switch_word, npu.profiled_devices, (uint64_t)getpid()};
    struct entry_head head = {.kind = ENTRY_START, .tick = npu.start_tick};
    journal_write(head, &start, sizeof start, name, strlen(name));
}

void load_collector(void) {
    if (npu.state < INITIALISED) npu.state = npu.is_automatic ? INITIALISED : LOADED;
}

/* A word of 0 is for devices that are not profiled. */
static void set_switch_word(uint64_t switch_word, uint64_t devices) {
    npu.switch_word = npu.profiled_devices = 0;
    for (int device = 0; device < MAX_DEVICES; device++) {
        if (devices >> device & 1) npu.device_words[device] = switch_word;
        npu.switch_word |= npu.device_words[device];
        if (npu.device_words[device]) npu.profiled_devices |= UINT64_C(1) << device;
    }
}

/* A start for further devices joins the capture that is running. */
void start_profiling(uint64_t switch_word, uint64_t devices) {
    if (npu.state != STARTED) {
        npu.state = STARTED;
        npu.start_tick = next_tick();
        npu.capture_path[0] = '\0';
    }
    set_switch_word(switch_word, devices);
    if (journal_is_open())
        journal_start();
    else
        journal_open();
    send_starts(devices & npu.set_devices);
}

void on_device_set(int device) {
    uint64_t bit = UINT64_C(1) << device;
    if (npu.set_devices & bit) return;
    if (npu.state == NOT_LOADED) load_collector();
    npu.set_devices |= bit;
    if (npu.is_automatic && npu.state >= INITIALISED)
        start_profiling(npu.settings->switch_word, bit);
    else
        send_starts(bit & npu.profiled_devices);
}

/* Callbacks hear of it first, so that what they report then is saved. */
void stop_profiling(uint64_t devices, enum fate capture) {
    uint64_t kept_bits = npu.is_automatic ? ~OP_DETAIL : UINT64_MAX;
    for (int device = 0; device < MAX_DEVICES; device++)
        if ((devices & npu.profiled_devices & npu.set_devices) >> device & 1)
            send_to_all(STOP, npu.device_words[device] & kept_bits, UINT64_C(1) << device);
    set_switch_word(0, devices);
    if (npu.state == STARTED && !npu.profiled_devices) {
        if (journal_is_open())
            journal_write((struct entry_head){.kind = ENTRY_STOP, .tick = next_tick()}, NULL, 0,
                          NULL, 0);
        if (capture == DISCARD) journal_discard();
        journal_close();
        npu.state = capture == DISCARD ? INITIALISED : STOPPED;
    }
}

void finalise_profiling(void) {
    if (npu.state < INITIALISED) return;
    stop_profiling(UINT64_MAX, SAVE);
    send_to_all(FINALISE, 0, 0);
    journal_discard(); /* what came after the stop */
    npu.state = LOADED;
    npu.capture_path[0] = '\0';
}

/* CANN starts a late callback on a new thread, and so loses its first launches. We do not. */
EXPORTED int32_t MsprofRegisterCallback(uint32_t module, callback_function function) {
    if (!function) return REFUSED;
    struct turn turn = begin_turn();
    struct callback **place = &npu.callbacks;
    while (*place && ((*place)->module != module || (*place)->function != function))
        place = &(*place)->next;
    uint64_t devices = npu.profiled_devices & npu.set_devices;
    struct callback *added = *place ? NULL : malloc(sizeof *added);
    if (added) {
        *added = (struct callback){.module = module, .function = function};
        *place = added;
        if (devices) send_to(added, INIT, npu.switch_word, devices);
        if (devices) send_to(added, START, npu.switch_word, devices);
    }
    return end_turn(turn, *place ? 0 : REFUSED);
}

EXPORTED const char *MsprofGetPath(void) {
    lock();
    if (npu.state == STARTED) journal_open(); /* a forked child has no folder before that */
    unlock();
    return npu.capture_path;
}
