/* The host's clock: real time, plus the waits for a device, which are skipped and not slept. */
#include "npu.h"

#include <time.h>

static uint64_t now_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    uint64_t ns = (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
    return ns - npu.settings->origin_ns + npu.skipped_ns;
}

/* No two ticks are equal, so a track lies strictly inside the span around its launch. */
uint64_t next_tick(void) {
    uint64_t tick = npu.settings->first_tick + now_ns() / npu.settings->tick_ns;
    return npu.last_tick = tick > npu.last_tick ? tick : npu.last_tick + 1;
}

uint64_t tick_to_ns(uint64_t tick) {
    return (tick - npu.settings->first_tick) * npu.settings->tick_ns;
}

void wait_until(uint64_t ns) {
    uint64_t now = now_ns();
    if (ns > now) npu.skipped_ns += ns - now;
}

EXPORTED uint64_t MsprofSysCycleTime(void) {
    lock();
    if (npu.state == NOT_LOADED) notice(CLOCK_READ_EARLY);
    uint64_t tick = next_tick();
    unlock();
    return tick;
}
