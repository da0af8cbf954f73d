/* mstx: an application's own marks and ranges, on the host and on a stream. */
#include "npu.h"

#include <unistd.h>

enum { MSTX_INFO = 1 };
enum event_type { MARK = 0, RANGE = 2 };
/* The tags of their step marks on a device. */
enum { MARK_TAG = 11, RANGE_TAG = 12 };

struct marker {
    uint64_t id, domain, start;
    uint32_t thread_id;
    void *stream;
    char message[];
};

struct domain {
    void *handle;
    uint64_t id;
};

static bool is_marking(void) { return is_switched_on(npu.is_automatic ? UINT64_MAX : MARKERS); }

/* CANN refuses what a spreadsheet would take for a formula. */
static bool is_allowed(const char *text) { return text && *text && !strchr("=+-@", *text); }

/* 0 for a bad handle. Null stands for the default domain. */
static uint64_t domain_id(void *handle) {
    if (!handle) return keep_name("default", strlen("default"));
    struct domain *domain = table_find(DOMAINS, (uintptr_t)handle);
    return domain ? domain->id : 0;
}

static void mark_on_device(const struct marker *marker, uint16_t tag) {
    struct stream *stream = created_stream(marker->stream);
    if (stream) queue_mark(stream, (mscodec_trace_user_data){marker->id, UINT32_MAX, tag});
}

static struct marker *begin_marker(void *domain, const char *message, void *stream, uint16_t tag) {
    if (!is_marking() || !is_allowed(message) || (stream && !created_stream(stream))) return NULL;
    uint64_t id = domain_id(domain);
    struct marker *marker = id ? malloc(sizeof *marker + strlen(message) + 1) : NULL;
    if (!marker) return NULL;
    marker->id = ++npu.last_mark_id, marker->domain = id, marker->start = next_tick();
    marker->thread_id = thread_id(), marker->stream = stream;
    strcpy(marker->message, message);
    mark_on_device(marker, tag);
    return marker;
}

/* A long message goes into several records, numbered by `res0`. */
static void report_marker(const struct marker *marker, enum event_type type, uint64_t end) {
    mscodec_tx_info info;
    mscodec_init_tx_info(&info);
    info.info_type = MSTX_INFO, info.event_type = type;
    info.process_id = (uint32_t)getpid(), info.inner_thread_id = marker->thread_id;
    info.start_time = marker->start, info.end_time = end;
    info.mark_id = marker->id, info.domain = marker->domain;
    const char *text = marker->message;
    do {
        size_t size = strnlen(text, sizeof info.message - 1);
        memcpy(memset(info.message, 0, sizeof info.message), text, size);
        keep_record(ENTRY_ADDITIONAL, true, &info, sizeof info);
        text += size;
    } while (*text && ++info.res0);
}

EXPORTED void mstxDomainMarkA(void *domain, const char *message, void *stream) {
    lock();
    struct marker *marker = begin_marker(domain, message, stream, MARK_TAG);
    if (marker) report_marker(marker, MARK, marker->start);
    unlock();
    free(marker);
}

EXPORTED uint64_t mstxDomainRangeStartA(void *domain, const char *message, void *stream) {
    lock();
    struct marker *marker = begin_marker(domain, message, stream, RANGE_TAG);
    uint64_t id = marker && table_add(RANGES, marker->id, marker) ? marker->id : 0;
    unlock();
    if (!id) free(marker);
    return id;
}

EXPORTED void mstxDomainRangeEnd(UNUSED void *domain, uint64_t id) {
    lock();
    struct marker *marker = table_remove(RANGES, id);
    if (marker && is_marking()) {
        mark_on_device(marker, RANGE_TAG);
        report_marker(marker, RANGE, next_tick());
    }
    unlock();
    free(marker);
}

EXPORTED void mstxMarkA(const char *message, void *stream) {
    mstxDomainMarkA(NULL, message, stream);
}

EXPORTED uint64_t mstxRangeStartA(const char *message, void *stream) {
    return mstxDomainRangeStartA(NULL, message, stream);
}

EXPORTED void mstxRangeEnd(uint64_t id) { mstxDomainRangeEnd(NULL, id); }

/* One name has one handle. */
EXPORTED void *mstxDomainCreateA(const char *name) {
    if (!is_allowed(name)) return NULL;
    lock();
    uint64_t id = keep_name(name, strlen(name));
    struct domain *domain = table_find(DOMAINS_BY_NAME, id);
    if (!domain && table_add(DOMAINS_BY_NAME, id, calloc(1, sizeof *domain)))
        domain = table_find(DOMAINS_BY_NAME, id);
    if (domain && !domain->handle) *domain = (struct domain){new_handle(DOMAINS, domain), id};
    void *handle = domain ? domain->handle : NULL;
    unlock();
    return handle;
}

EXPORTED void mstxDomainDestroy(void *handle) {
    lock();
    struct domain *domain = table_remove(DOMAINS, (uintptr_t)handle);
    if (domain) domain->handle = NULL;
    unlock();
}

typedef void (*function)(void);
typedef int (*get_slots)(uint32_t module, function ***slots, uint32_t *count);

/* The slots count from 1. */
static bool fill_slots(get_slots get, uint32_t module, const function *functions, uint32_t count) {
    function **slots = NULL;
    uint32_t slot_count = 0;
    if (get(module, &slots, &slot_count) || !slots) return false;
    for (uint32_t slot = 1; slot <= count && slot < slot_count; slot++)
        if (slots[slot]) *slots[slot] = functions[slot - 1];
    return true;
}

/* A program that has mstx inline, from its header, gets our functions through this call. */
EXPORTED int InitInjectionMstx(get_slots get) {
    const function core[] = {(function)mstxMarkA, (function)mstxRangeStartA,
                             (function)mstxRangeEnd};
    const function domains[] = {(function)mstxDomainCreateA, (function)mstxDomainDestroy,
                                (function)mstxDomainMarkA, (function)mstxDomainRangeStartA,
                                (function)mstxDomainRangeEnd};
    if (!get || !fill_slots(get, 1, core, sizeof core / sizeof *core)) return 1;
    fill_slots(get, 2, domains, sizeof domains / sizeof *domains); /* an older mstx has none */
    return 0;
}
