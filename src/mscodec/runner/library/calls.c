/* The spans that the runtime and ACL report around their own calls. */
#include "npu.h"

/* The next two ticks are kept free: for the call's track, and for a flip before it. */
uint64_t begin_tick(void) {
    uint64_t tick = next_tick();
    npu.last_tick += 2;
    return tick;
}

struct call begin_call(uint32_t type, const char *name) {
    lock();
    bool is_reported = is_switched_on(RUNTIME_CALLS);
    return (struct call){MSCODEC_LEVEL_RUNTIME, type, is_reported ? name : NULL, begin_tick()};
}

int32_t end_call(struct call call, int32_t code) {
    if (call.name && npu.state == STARTED) {
        mscodec_api api;
        mscodec_init_api(&api);
        api.level = call.level, api.type = call.type, api.thread_id = thread_id();
        api.begin_time = call.begin, api.end_time = next_tick();
        keep_type_name(call.level, call.type, call.name);
        keep_record(ENTRY_API, true, &api, sizeof api);
    }
    unlock();
    return code;
}

struct call begin_acl_call(uint32_t number, const char *name) {
    struct call call = {.level = MSCODEC_LEVEL_ACL,
                        .type = MSCODEC_ACL_CLASS_ACL_RTS << 16 | number};
    lock();
    if (is_switched_on(ACL_CALLS)) call.name = name, call.begin = next_tick();
    unlock();
    return call;
}

int32_t end_acl_call(struct call call, int32_t code) {
    if (!call.name) return code;
    lock();
    return end_call(call, code);
}
