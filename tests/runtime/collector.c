/* Stands in for libprofapi and libacl_rt, with the real collector's states and commands.
 * It logs each report and each call about a model as a line of JSON. */
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef int32_t (*Callback)(uint32_t, void *, uint32_t);
typedef struct { char text[1 << 16]; size_t length; } Text;

enum { NOT_LOADED, LOADED, INITIALISED, STARTED, STOPPED };
enum { INIT, START, STOP, FINALISE };
enum { COMMAND_BYTES = 5424, MOST_CALLBACKS = 8, UNINITIALISED = 6 };

/* What the tests read. `unit` is 0 until the clock is read, then 1 for ns or 2 for the counter. */
int32_t state, unit, uses, saved, held, registrations, module;
/* The hash follows the sign of this machine's char, unless a test sets this. */
int32_t as_on_aarch64;
static Text calls, names, types;

static uint64_t tick, started_word, started_devices;
static int32_t codes[16], answered;
static Callback callbacks[MOST_CALLBACKS];
static pthread_t late;

#define ADD(to, ...) (to.length += snprintf(to.text + to.length, sizeof to.text - to.length, __VA_ARGS__))
#define HAS_ROOM(to) (to.length < sizeof to.text - 4096)

static int32_t answer(const void *data, uint32_t size, int32_t usual) {
    uses++;
    if (data) {
        ADD(calls, ",\"hex\":\"");
        for (uint32_t i = 0; i < size; i++) ADD(calls, "%02x", ((const uint8_t *)data)[i]);
        ADD(calls, "\"");
    }
    ADD(calls, "}\n");
    int32_t given = answered < 16 ? codes[answered++] : 0;
    return given ? given : usual;
}

static int32_t report(const char *family, uint32_t aging, const void *data, uint32_t size) {
    ADD(calls, "{\"call\":\"%s\",\"aging\":%s", family, aging == 1 ? "true" : "false");
    saved += state == STARTED;
    held += state == INITIALISED || state == STOPPED;
    return answer(data, size, state < INITIALISED ? UNINITIALISED : 0);
}

static int32_t map(const char *call, uint32_t model, uint32_t device) {
    ADD(calls, "{\"call\":\"%s\",\"model_id\":%u,\"device_id\":%u", call, model, device);
    return answer(NULL, 0, 0);
}

uint64_t MsprofSysCycleTime(void) {
    uses++;
    if (!unit) unit = state == NOT_LOADED ? 1 : 2;
    return tick += 10;
}

uint64_t MsprofGetHashId(const char *name, size_t size) {
    uint32_t high = 0, low = 0;
    uses++;
    if (state == NOT_LOADED) return 0;
    if (!size) return UINT64_MAX;
    for (size_t i = 0; i < size; i++) {
        uint32_t value = as_on_aarch64 ? (uint8_t)name[i] : name[i];
        high = high * 29 + value, low = low * 131 + value;
    }
    if (state >= INITIALISED && HAS_ROOM(names)) ADD(names, "%.*s\n", (int)size, name);
    return (uint64_t)high << 32 | low;
}

int32_t MsprofReportApi(uint32_t aging, const void *data) { return report("api", aging, data, 40); }

int32_t MsprofReportEvent(uint32_t aging, const void *data) {
    return report("event", aging, data, 40);
}

int32_t MsprofReportCompactInfo(uint32_t aging, const void *data, uint32_t size) {
    return report("compact", aging, data, 64);
}

int32_t MsprofReportAdditionalInfo(uint32_t aging, const void *data, uint32_t size) {
    return size > 65536 ? -1 : report("additional", aging, data, size);
}

int32_t MsprofRegTypeInfo(uint16_t level, uint32_t type, const char *name) {
    uses++;
    if (state >= INITIALISED && HAS_ROOM(types)) ADD(types, "%u_%u:%s\n", level, type, name);
    return 0;
}

int32_t MsprofSetDeviceIdByGeModelIdx(uint32_t model, uint32_t device) {
    return map("set_device", model, device);
}

int32_t MsprofUnsetDeviceIdByGeModelIdx(uint32_t model, uint32_t device) {
    return map("unset_device", model, device);
}

int32_t aclrtProfTrace(void *data, int32_t size, void *stream) {
    ADD(calls, "{\"call\":\"trace\",\"stream\":%" PRIuPTR, (uintptr_t)stream);
    return answer(data, size, size < 1 || size > 18 ? 107000 : 0);
}

/* Send one command to every callback. `devices` has a bit for each device. */
int32_t command(uint32_t kind, uint32_t number, uint64_t word, uint64_t devices, uint32_t size) {
    uint32_t data[COMMAND_BYTES / 4] = {0};
    int32_t result = 0;
    memcpy(data, &word, 8);
    for (uint32_t id = 0; id < 64; id++)
        if (devices >> id & 1) data[5 + data[4]++] = id;
    data[69] = UINT32_MAX, data[70] = number;
    for (int i = 0; i < registrations; i++) result = callbacks[i](kind, data, size);
    return result;
}

static void send(uint32_t number, uint64_t word, uint64_t devices) {
    command(1, number, word, devices, COMMAND_BYTES);
}

static void *start_late(void *unused) {
    send(INIT, started_word, started_devices);
    send(START, started_word, started_devices);
    return NULL;
}

static void *stop_all(void *unused) {
    send(STOP, started_word, started_devices);
    return NULL;
}

/* From a thread that Python does not know. */
void stop_on_a_new_thread(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, stop_all, NULL);
    pthread_join(thread, NULL);
}

int32_t MsprofRegisterCallback(uint32_t id, Callback function) {
    if (id == 999 || registrations == MOST_CALLBACKS) return 5;
    module = id, callbacks[registrations++] = function;
    if (state == STARTED) pthread_create(&late, NULL, start_late, NULL);
    return atexit(stop_on_a_new_thread);
}

/* What follows stands for aclInit and the aclprof calls, or serves the tests. */

void wait_for_late_start(void) { pthread_join(late, NULL); }

void start(uint64_t word, uint32_t device) {
    if (state != STARTED) types.length = types.text[0] = 0; /* a new capture */
    state = INITIALISED;
    send(INIT, 0, 1ULL << device);
    state = STARTED, saved += held, held = 0;
    started_word = word, started_devices |= 1ULL << device;
    send(START, word, 1ULL << device);
}

void stop(uint32_t device) {
    send(STOP, started_word, 1ULL << device);
    if (!(started_devices &= ~(1ULL << device))) state = STOPPED;
}

void finalise(void) {
    send(FINALISE, 0, 0);
    state = LOADED, started_devices = held = 0;
}

/* The coming calls give these codes, where they are not 0. */
void reset(const int32_t *answers, int count) {
    memset(codes, 0, sizeof codes);
    memcpy(codes, answers, count * sizeof *codes);
    calls.length = answered = calls.text[0] = 0;
    tick = 1000000 - 10;
}

const char *logged_calls(void) { return calls.text; }
const char *kept_names(void) { return names.text; }
const char *kept_types(void) { return types.text; }
