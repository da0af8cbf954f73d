/* The collector's calls that take records. */
#include "npu.h"

enum { LARGEST_RECORD = 65536, LARGEST_BATCH = 131072 };

bool is_switched_on(uint64_t bit) { return npu.state == STARTED && npu.switch_word & bit; }

void keep_record(enum entry_kind kind, bool aging, const void *record, size_t size) {
    struct entry_head head = {.kind = kind, .aging = aging, .tick = npu.last_tick};
    journal_write(head, record, size, NULL, 0);
}

static int32_t report(enum entry_kind kind, uint32_t aging, const void *record, size_t size) {
    if (!record || !size || size > LARGEST_RECORD) return REFUSED;
    lock();
    /* After a stop, the record goes to the journal of the next start, if one comes. */
    if (npu.state >= STARTED)
        keep_record(kind, aging == 1, record, size);
    else if (npu.is_automatic)
        notice(RECORD_DROPPED);
    int32_t code = npu.state < INITIALISED ? NOT_COLLECTING : 0;
    unlock();
    return code;
}

EXPORTED int32_t MsprofReportApi(uint32_t aging, const void *record) {
    return report(ENTRY_API, aging, record, sizeof(mscodec_api));
}

EXPORTED int32_t MsprofReportEvent(uint32_t aging, const void *record) {
    return report(ENTRY_API, aging, record, sizeof(mscodec_event));
}

EXPORTED int32_t MsprofReportCompactInfo(uint32_t aging, const void *record, UNUSED uint32_t size) {
    return report(ENTRY_COMPACT, aging, record, sizeof(mscodec_compact_info));
}

EXPORTED int32_t MsprofReportAdditionalInfo(uint32_t aging, const void *record, uint32_t size) {
    return report(ENTRY_ADDITIONAL, aging, record, size);
}

/* Only the collector on a device takes batches. */
EXPORTED int32_t MsprofReportBatchAdditionalInfo(UNUSED uint32_t aging, const void *records,
                                                 uint32_t size) {
    bool is_whole = size && size % sizeof(mscodec_additional_info) == 0;
    return records && is_whole && size <= LARGEST_BATCH ? NOT_COLLECTING : REFUSED;
}

EXPORTED size_t MsprofGetBatchReportMaxSize(uint32_t type) { return type ? 0 : LARGEST_BATCH; }

/* A capture does not show these two, and a trace call's stream says which device it is for. */
EXPORTED int32_t MsprofSetDeviceIdByGeModelIdx(UNUSED uint32_t model, UNUSED uint32_t device) {
    return 0;
}

EXPORTED int32_t MsprofUnsetDeviceIdByGeModelIdx(UNUSED uint32_t model, UNUSED uint32_t device) {
    return 0;
}

EXPORTED bool MsprofCheckOpSwitch(UNUSED uint32_t type, UNUSED const char *op, UNUSED size_t size) {
    return false;
}
