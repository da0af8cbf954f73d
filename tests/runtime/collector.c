/* Stands in for libprofapi and libacl_rt. It logs each call as a line of JSON. */
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef int32_t (*Callback)(uint32_t, void *, uint32_t);

static char text[1 << 16];
static size_t length;
static uint64_t tick;
static int32_t codes[16];
static int calls;
static Callback callback;
uint32_t module;

#define LOG(...) (length += snprintf(text + length, sizeof text - length, __VA_ARGS__))

static int32_t answer(const void *data, uint32_t size) {
    if (data) {
        LOG(",\"hex\":\"");
        for (uint32_t i = 0; i < size; i++) LOG("%02x", ((const uint8_t *)data)[i]);
        LOG("\"");
    }
    LOG("}\n");
    return calls < 16 ? codes[calls++] : 0;
}

static int32_t report(const char *family, uint32_t aging, const void *data, uint32_t size) {
    LOG("{\"call\":\"%s\",\"aging\":%s", family, aging == 1 ? "true" : "false");
    return answer(data, size);
}

static int32_t map(const char *call, uint32_t model, uint32_t device) {
    LOG("{\"call\":\"%s\",\"model_id\":%u,\"device_id\":%u", call, model, device);
    return answer(NULL, 0);
}

uint64_t MsprofSysCycleTime(void) { return tick += 10; }

uint64_t MsprofGetHashId(const uint8_t *name, size_t size) {
    uint32_t high = 0, low = 0;
    for (size_t i = 0; i < size; i++) high = high * 29 + name[i], low = low * 131 + name[i];
    return size ? (uint64_t)high << 32 | low : UINT64_MAX;
}

int32_t MsprofReportApi(uint32_t aging, const void *data) { return report("api", aging, data, 40); }

int32_t MsprofReportEvent(uint32_t aging, const void *data) {
    return report("event", aging, data, 40);
}

int32_t MsprofReportCompactInfo(uint32_t aging, const void *data, uint32_t size) {
    return report("compact", aging, data, size);
}

int32_t MsprofReportAdditionalInfo(uint32_t aging, const void *data, uint32_t size) {
    return report("additional", aging, data, size);
}

int32_t MsprofRegTypeInfo(uint16_t level, uint32_t type, const char *name) {
    LOG("{\"level\":%u,\"type\":%u,\"name\":\"%s\"", level, type, name);
    return answer(NULL, 0);
}

int32_t MsprofSetDeviceIdByGeModelIdx(uint32_t model, uint32_t device) {
    return map("set_device", model, device);
}

int32_t MsprofUnsetDeviceIdByGeModelIdx(uint32_t model, uint32_t device) {
    return map("unset_device", model, device);
}

int32_t aclrtProfTrace(void *data, int32_t size, void *stream) {
    LOG("{\"call\":\"trace\",\"stream\":%" PRIuPTR, (uintptr_t)stream);
    return answer(data, size);
}

/* What follows serves the tests. */

struct Command { uint32_t kind, command, size; uint64_t word; int32_t result; };

static void *deliver(void *argument) {
    struct Command *c = argument;
    uint8_t data[5424] = {0};
    memcpy(data, &c->word, 8);
    memcpy(data + 280, &c->command, 4);
    c->result = callback(c->kind, data, c->size);
    return NULL;
}

/* From a thread that Python does not know, as the collector may. */
int32_t command(uint32_t kind, uint32_t number, uint64_t word, uint32_t size) {
    struct Command c = {kind, number, size, word, 0};
    pthread_t thread;
    pthread_create(&thread, NULL, deliver, &c);
    pthread_join(thread, NULL);
    return c.result;
}

static void stop_at_exit(void) { command(1, 2, 0, 5424); }

int32_t MsprofRegisterCallback(uint32_t id, Callback function) {
    if (id == 999) return 5;
    module = id, callback = function;
    return atexit(stop_at_exit);
}

void reset(const int32_t *answers, int count) {
    memset(codes, 0, sizeof codes);
    memcpy(codes, answers, count * sizeof *codes);
    length = calls = text[0] = 0;
    tick = 1000000 - 10;
}

const char *logged(void) { return text; }
