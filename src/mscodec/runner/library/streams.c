/* Devices, and streams with tasks on them.
 *
 * When a task runs is decided later, by the fake NPU that replays the journal. Here a stream only
 * knows a time by which its tasks have surely ended, which is how long a wait for it must last. */
#include "runtime.h"

bool is_device(int64_t device) {
    return device >= 0 && device < MAX_DEVICES && npu.settings->devices >> device & 1;
}

/* Stream 0 is the default stream. */
static int32_t make_streams(int32_t device) {
    if (!is_device(device)) return NO_SUCH_DEVICE;
    if (npu.streams[device]) return 0;
    npu.streams[device] = calloc(npu.settings->streams, sizeof(struct stream));
    if (!npu.streams[device]) return NO_MEMORY;
    npu.streams[device][0] = (struct stream){.exists = true, .device = device};
    return 0;
}

struct stream *created_stream(void *handle) { return table_find(STREAMS, (uintptr_t)handle); }

int32_t find_stream(void *handle, struct stream **stream) {
    if (this_thread.device == NO_DEVICE) return NO_DEVICE_SET;
    *stream = handle ? created_stream(handle) : npu.streams[this_thread.device];
    if (!*stream) return BAD_HANDLE;
    return (*stream)->device == this_thread.device ? 0 : OTHER_DEVICES_STREAM;
}

/* The lock was held since `begin_tick` gave `begin`, so the journal's tasks are in order. */
void queue_task(struct stream *stream, uint64_t begin, struct task task,
                const mscodec_trace_user_data *mark) {
    uint64_t arrival_ns = tick_to_ns(npu.last_tick) + npu.settings->latency_ns;
    if (stream->idle_ns < arrival_ns) stream->idle_ns = arrival_ns;
    stream->idle_ns += npu.settings->gap_ns + task.duration_ns;
    if (!(npu.device_words[stream->device] & TASK_TRACKS)) return;
    task.thread_id = thread_id(), task.device = (uint16_t)stream->device, task.stream = stream->id;
    struct entry_head head = {.kind = ENTRY_TASK, .tick = begin};
    journal_write(head, &task, sizeof task, mark, mark ? sizeof *mark : 0);
}

void queue_mark(struct stream *stream, mscodec_trace_user_data mark) {
    struct task task = {.type = MSCODEC_RUNTIME_TASK_TYPE_PROFILER_TRACE_EX,
                        .duration_ns = npu.settings->trace_ns};
    queue_task(stream, begin_tick(), task, &mark);
}

static void wait_for_device(int device) {
    uint64_t idle_ns = 0;
    for (size_t id = 0; npu.streams[device] && id < npu.settings->streams; id++)
        if (npu.streams[device][id].idle_ns > idle_ns) idle_ns = npu.streams[device][id].idle_ns;
    wait_until(idle_ns);
}

int32_t rtSetDevice(int32_t device) {
    struct call call = begin_call(1022, "SetDevice");
    int32_t code = end_call(call, make_streams(device));
    if (code) return code;
    this_thread.device = device;
    /* Another thread may be sending this device's start. No launch should come before it ends. */
    struct turn turn = begin_turn();
    on_device_set(device);
    return end_turn(turn, 0);
}

int32_t rtDeviceReset(int32_t device) {
    struct call call = begin_call(1023, "DeviceReset");
    if (!is_device(device)) return end_call(call, NO_SUCH_DEVICE);
    wait_for_device(device);
    if (this_thread.device == device) this_thread.device = NO_DEVICE;
    return end_call(call, 0);
}

int32_t rtDeviceSynchronize(void) {
    struct call call = begin_call(1024, "DeviceSynchronize");
    if (this_thread.device == NO_DEVICE) return end_call(call, NO_DEVICE_SET);
    wait_for_device(this_thread.device);
    return end_call(call, 0);
}

int32_t rtStreamCreate(void **handle, UNUSED int32_t priority) {
    struct call call = begin_call(1006, "StreamCreate");
    if (!handle) return end_call(call, BAD_ARGUMENT);
    if (this_thread.device == NO_DEVICE) return end_call(call, NO_DEVICE_SET);
    for (size_t id = 1; id < npu.settings->streams; id++) {
        struct stream *stream = &npu.streams[this_thread.device][id];
        if (stream->exists) continue;
        *handle = new_handle(STREAMS, stream);
        stream->exists = *handle, stream->device = this_thread.device, stream->id = (uint16_t)id;
        return end_call(call, *handle ? 0 : NO_MEMORY);
    }
    return end_call(call, NO_FREE_STREAM);
}

int32_t rtStreamDestroy(void *handle) {
    struct call call = begin_call(1007, "StreamDestroy");
    struct stream *stream;
    int32_t code = handle ? find_stream(handle, &stream) : BAD_ARGUMENT;
    if (code) return end_call(call, code);
    wait_until(stream->idle_ns);
    table_remove(STREAMS, (uintptr_t)handle);
    stream->exists = false;
    return end_call(call, 0);
}

int32_t rtStreamSynchronize(void *handle) {
    struct call call = begin_call(1009, "StreamSynchronize");
    struct stream *stream;
    int32_t code = find_stream(handle, &stream);
    if (!code) wait_until(stream->idle_ns);
    return end_call(call, code);
}

int32_t trace(mscodec_trace_user_data mark, void *handle) {
    struct stream *stream;
    lock();
    int32_t code = find_stream(handle, &stream);
    if (!code) queue_mark(stream, mark);
    unlock();
    return code;
}

EXPORTED int32_t rtProfilerTraceEx(uint64_t id, uint64_t model, uint16_t tag, void *stream) {
    return trace((mscodec_trace_user_data){id, model, tag}, stream);
}
