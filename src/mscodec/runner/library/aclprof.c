/* The calls with which a program starts and stops profiling itself. */
#include "npu.h"

/* What every start word has. */
#define BASE_WORD UINT64_C(0xC000000080000040)

enum {
    HIGHER_LEVELS = 0x2000 | 0x4000 | 0x8000,
    /* Only callbacks act on these: counters, AI CPU, L2 cache, communication, steps, the graph
     * engine's calls at two levels, and the memory of tasks. */
    PASSED_ON = 0x4 | 0x8 | 0x10 | 0x20 | 0x40 | 0x200 | 0x1000000 | 0x1000,
    SUPPORTED = TASK_TIMES | TASK_DETAILS | HIGHER_LEVELS | ACL_CALLS | MARKERS | RUNTIME_CALLS |
                PASSED_ON,
};

struct config {
    uint64_t devices, bits;
};

static uint64_t switch_word_of(uint64_t bits) {
    if (bits & HIGHER_LEVELS) bits |= TASK_DETAILS;
    if (bits & (TASK_DETAILS | TASK_TIMES)) bits |= TASK_TIMES | TASK_TRACKS;
    return BASE_WORD | bits;
}

static bool is_initialised_by_program(void) {
    return !npu.is_automatic && npu.state >= INITIALISED;
}

/* Under msprof this call fails. Here the program takes over, and what came before is dropped. */
EXPORTED int32_t aclprofInit(const char *folder, size_t size) {
    if (!folder || !size || size >= PATH_MAX || strnlen(folder, size + 1) != size)
        return ACL_BAD_ARGUMENT;
    struct turn turn = begin_turn();
    int32_t code = is_initialised_by_program() ? ACL_REPEATED_INIT : 0;
    if (!code) {
        stop_profiling(UINT64_MAX, DISCARD);
        if (npu.is_automatic) npu.captures = 0;
        npu.is_automatic = false;
        npu.state = INITIALISED;
    }
    return end_turn(turn, code);
}

EXPORTED void *aclprofCreateConfig(const uint32_t *devices, uint32_t count, UNUSED uint32_t metrics,
                                   const void *events, uint64_t bits) {
    if (!devices || !count || count > MAX_DEVICES || events) return NULL;
    struct config *config = calloc(1, sizeof *config);
    if (!config) return NULL;
    config->bits = bits;
    lock();
    for (uint32_t i = 0; i < count; i++)
        if (is_device(devices[i])) config->devices |= UINT64_C(1) << devices[i];
    bool are_known_and_different = (uint32_t)__builtin_popcountll(config->devices) == count;
    void *handle = are_known_and_different ? new_handle(CONFIGS, config) : NULL;
    unlock();
    if (!handle) free(config);
    return handle;
}

EXPORTED int32_t aclprofDestroyConfig(const void *handle) {
    lock();
    struct config *config = table_remove(CONFIGS, (uintptr_t)handle);
    unlock();
    int32_t code = config ? 0 : ACL_BAD_ARGUMENT;
    free(config);
    return code;
}

static int32_t read_config(const void *handle, struct config *copy) {
    lock();
    struct config *config = table_find(CONFIGS, (uintptr_t)handle);
    if (config) *copy = *config;
    unlock();
    if (!config) return ACL_BAD_ARGUMENT;
    return copy->bits & ~(uint64_t)SUPPORTED ? ACL_UNSUPPORTED : 0;
}

EXPORTED int32_t aclprofStart(const void *handle) {
    struct config config;
    int32_t code = read_config(handle, &config);
    if (code) return code;
    struct turn turn = begin_turn();
    if (!is_initialised_by_program())
        code = ACL_NOT_PROFILING;
    else if (config.devices & npu.profiled_devices)
        code = ACL_PROFILING_ALREADY;
    else
        start_profiling(switch_word_of(config.bits), config.devices);
    return end_turn(turn, code);
}

EXPORTED int32_t aclprofStop(const void *handle) {
    struct config config;
    int32_t code = read_config(handle, &config);
    if (code) return code;
    struct turn turn = begin_turn();
    if (is_initialised_by_program()) stop_profiling(config.devices, SAVE);
    return end_turn(turn, 0);
}

EXPORTED int32_t aclprofFinalize(void) {
    struct turn turn = begin_turn();
    if (is_initialised_by_program()) finalise_profiling();
    return end_turn(turn, 0);
}
