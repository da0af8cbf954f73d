/* Memory and copies. A device's memory is host memory, of which we remember the place. */
#include "runtime.h"

#include <search.h>
#include <unistd.h>

/* No chip has so much, and a sanitizer would end the program for asking. */
#define LARGEST_ALLOCATION (UINT64_C(1) << 39)

enum { ALIGNMENT = 512 };
enum place { ON_HOST, ON_DEVICE, UNREGISTERED };

struct allocation {
    uintptr_t begin, end;
    int device; /* NO_DEVICE on the host */
};

/* Ranges that overlap are equal, so a search finds the allocation around an address. */
static int compare_ranges(const void *left, const void *right) {
    const struct allocation *a = left, *b = right;
    return (a->begin >= b->end) - (a->end <= b->begin);
}

static struct allocation *allocation_at(const void *address) {
    struct allocation byte = {.begin = (uintptr_t)address, .end = (uintptr_t)address + 1};
    struct allocation **found = byte.end ? tfind(&byte, &npu.allocations, compare_ranges) : NULL;
    return found ? *found : NULL;
}

static bool is_on_device(const void *address) {
    struct allocation *allocation = allocation_at(address);
    return allocation && allocation->device != NO_DEVICE;
}

static int32_t allocate(void **address, uint64_t size, int device) {
    if (!address || !size) return BAD_ARGUMENT;
    if (size > LARGEST_ALLOCATION) return NO_MEMORY;
    void *memory = NULL;
    struct allocation *allocation = malloc(sizeof *allocation);
    if (allocation && !posix_memalign(&memory, ALIGNMENT, size)) {
        *allocation = (struct allocation){(uintptr_t)memory, (uintptr_t)memory + size, device};
        if (tsearch(allocation, &npu.allocations, compare_ranges)) {
            *address = memory;
            return 0;
        }
    }
    free(memory);
    free(allocation);
    return NO_MEMORY;
}

static int32_t release(void *address, bool on_device) {
    if (!address) return BAD_ARGUMENT;
    struct allocation *allocation = allocation_at(address);
    if (!allocation || allocation->begin != (uintptr_t)address ||
        is_on_device(address) != on_device)
        return BAD_HANDLE;
    tdelete(allocation, &npu.allocations, compare_ranges);
    free(allocation);
    free(address);
    return 0;
}

int32_t rtMalloc(void **address, uint64_t size, UNUSED uint32_t kind, UNUSED uint16_t module) {
    struct call call = begin_call(1014, "DevMalloc");
    if (address && size && this_thread.device == NO_DEVICE) return end_call(call, NO_DEVICE_SET);
    return end_call(call, allocate(address, size, this_thread.device));
}

int32_t rtMallocHost(void **address, uint64_t size, UNUSED uint16_t module) {
    struct call call = begin_call(1016, "HostMalloc");
    return end_call(call, allocate(address, size, NO_DEVICE));
}

int32_t rtFree(void *address) {
    struct call call = begin_call(1015, "DevFree");
    return end_call(call, release(address, true));
}

int32_t rtFreeHost(void *address) {
    struct call call = begin_call(1017, "HostFree");
    return end_call(call, release(address, false));
}

void describe_pointer(const void *address, struct pointer_attributes *attributes) {
    *attributes = (struct pointer_attributes){.place = UNREGISTERED};
    lock();
    struct allocation *allocation = allocation_at(address);
    if (allocation) {
        attributes->place = is_on_device(address) ? ON_DEVICE : ON_HOST;
        attributes->device = is_on_device(address) ? (uint32_t)allocation->device : 0;
        attributes->page_size = (uint32_t)sysconf(_SC_PAGESIZE);
    }
    unlock();
}

struct copy {
    void *to;
    const void *from;
    uint64_t room, size;
    uint32_t kind;
};

/* Of memory that we did not allocate, we know no size. */
static bool is_in_bounds(const void *address, uint64_t size) {
    struct allocation *allocation = allocation_at(address);
    return address && size <= (allocation ? allocation->end - (uintptr_t)address : PTRDIFF_MAX);
}

static bool is_valid(struct copy copy) {
    return copy.size && copy.size <= copy.room && is_in_bounds(copy.to, copy.size) &&
           is_in_bounds(copy.from, copy.size) &&
           (copy.kind <= MSCODEC_COPY_DIRECTION_DEVICE_TO_DEVICE || copy.kind == INFERRED_COPY);
}

static int32_t copy_and_end_call(struct call call, struct copy copy) {
    if (copy.kind == INFERRED_COPY)
        copy.kind = 2u * is_on_device(copy.from) + is_on_device(copy.to);
    if (call.name) {
        mscodec_memcpy_info info;
        mscodec_init_memcpy_info(&info);
        info.thread_id = thread_id(), info.timestamp = call.begin + 1;
        info.data_size = info.max_size = copy.size, info.direction = (uint16_t)copy.kind;
        keep_record(ENTRY_COMPACT, true, &info, sizeof info);
    }
    unlock(); /* a large copy should not hold up other threads */
    memmove(copy.to, copy.from, copy.size);
    lock();
    return end_call(call, 0);
}

int32_t rtMemcpy(void *to, uint64_t room, const void *from, uint64_t size, uint32_t kind) {
    struct call call = begin_call(1020, "MemCopySync");
    struct copy copy = {to, from, room, size, kind};
    return is_valid(copy) ? copy_and_end_call(call, copy) : end_call(call, BAD_ARGUMENT);
}

int32_t rtMemcpyAsync(void *to, uint64_t room, const void *from, uint64_t size, uint32_t kind,
                      void *handle) {
    struct call call = begin_call(1103, "MemcpyAsync");
    struct copy copy = {to, from, room, size, kind};
    struct stream *stream;
    int32_t code = is_valid(copy) ? find_stream(handle, &stream) : BAD_ARGUMENT;
    if (code) return end_call(call, code);
    struct task task = {
        .type = MSCODEC_RUNTIME_TASK_TYPE_MEMCPY_ASYNC,
        .duration_ns = npu.settings->copy_ns + size / npu.settings->copy_bytes_per_ns,
    };
    queue_task(stream, call.begin, task, NULL);
    return copy_and_end_call(call, copy);
}
