/* ACL: its own checks and spans around the calls of the runtime. */
#include "runtime.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* The body of an ACL call. A capture names its span by the function, whatever the number is. */
#define ACL_CALL(number, are_arguments_valid, runtime_call)       \
    struct call acl_call = begin_acl_call(number, __func__);      \
    return end_acl_call(acl_call, (are_arguments_valid) ? (runtime_call) : ACL_BAD_ARGUMENT)

EXPORTED int32_t aclInit(UNUSED const char *config) {
    struct turn turn = begin_turn();
    int32_t code = npu.has_called_acl_init ? ACL_REPEATED_INIT : 0;
    npu.has_called_acl_init = true;
    if (!code) load_collector();
    return end_turn(turn, code);
}

EXPORTED int32_t aclFinalize(void) {
    struct turn turn = begin_turn();
    finalise_profiling();
    npu.has_called_acl_init = false;
    npu.set_devices = 0;
    return end_turn(turn, 0);
}

EXPORTED int32_t aclrtSetDevice(int32_t device) { ACL_CALL(1, true, rtSetDevice(device)); }

EXPORTED int32_t aclrtResetDevice(int32_t device) { ACL_CALL(2, true, rtDeviceReset(device)); }

EXPORTED int32_t aclrtGetDevice(int32_t *device) {
    return device ? rtGetDevice(device) : ACL_BAD_ARGUMENT;
}

EXPORTED int32_t aclrtGetDeviceCount(int32_t *count) {
    ACL_CALL(3, count, rtGetDeviceCount(count));
}

EXPORTED int32_t aclrtSynchronizeDevice(void) { ACL_CALL(4, true, rtDeviceSynchronize()); }

EXPORTED int32_t aclrtCreateStream(void **stream) {
    ACL_CALL(5, stream, rtStreamCreate(stream, 0));
}

EXPORTED int32_t aclrtDestroyStream(void *stream) { ACL_CALL(6, stream, rtStreamDestroy(stream)); }

EXPORTED int32_t aclrtSynchronizeStream(void *stream) {
    ACL_CALL(7, true, rtStreamSynchronize(stream));
}

EXPORTED int32_t aclrtMalloc(void **address, size_t size, uint32_t policy) {
    ACL_CALL(8, address && size, rtMalloc(address, size, policy, 0));
}

EXPORTED int32_t aclrtMallocHost(void **address, size_t size) {
    ACL_CALL(9, address && size, rtMallocHost(address, size, 0));
}

EXPORTED int32_t aclrtFree(void *address) { ACL_CALL(10, address, rtFree(address)); }

EXPORTED int32_t aclrtFreeHost(void *address) { ACL_CALL(11, address, rtFreeHost(address)); }

static uint32_t runtime_kind(uint32_t kind) {
    enum { INFERRED = 4 };
    return kind < INFERRED ? kind : kind == INFERRED ? INFERRED_COPY : UINT32_MAX;
}

EXPORTED int32_t aclrtMemcpy(void *to, size_t room, const void *from, size_t size, uint32_t kind) {
    ACL_CALL(12, to && from, size ? rtMemcpy(to, room, from, size, runtime_kind(kind)) : 0);
}

EXPORTED int32_t aclrtMemcpyAsync(void *to, size_t room, const void *from, size_t size,
                                  uint32_t kind, void *stream) {
    ACL_CALL(13, to && from, rtMemcpyAsync(to, room, from, size, runtime_kind(kind), stream));
}

EXPORTED int32_t aclrtPointerGetAttributes(const void *address,
                                           struct pointer_attributes *attributes) {
    ACL_CALL(14, address && attributes, (describe_pointer(address, attributes), 0));
}

static int32_t trace_bytes(const void *data, int32_t size, void *stream) {
    mscodec_trace_user_data mark = {0};
    if (size < 1 || (size_t)size > sizeof mark) return BAD_ARGUMENT;
    memcpy(&mark, data, (size_t)size);
    return trace(mark, stream);
}

EXPORTED int32_t aclrtProfTrace(const void *data, int32_t size, void *stream) {
    ACL_CALL(15, data, trace_bytes(data, size, stream));
}

struct load_options {
    const struct {
        uint32_t type, value, reserved[3];
    } *items;
    size_t count;
};

/* 0, which is no magic number, for options that cannot be read. */
static uint32_t magic_of(const struct load_options *options) {
    enum { MAGIC_OPTION = 2, MOST_OPTIONS = 1024 };
    uint32_t magic = MAGIC_ANY_CORE;
    if (!options) return magic;
    if (options->count > (options->items ? MOST_OPTIONS : 0)) return 0;
    for (size_t i = 0; i < options->count; i++)
        if (options->items[i].type == MAGIC_OPTION) magic = options->items[i].value;
    return magic;
}

static int32_t load_data(const void *data, size_t size, uint32_t magic, void **handle) {
    struct call call = begin_call(1148, "BinaryLoadFromData");
    return end_call(call, add_binary(magic, data, size, handle));
}

static int32_t load_file(const char *path, uint32_t magic, void **handle) {
    struct call call = begin_call(1147, "BinaryLoadFromFile");
    struct stat status;
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0) return end_call(call, BAD_ARGUMENT);
    size_t size = fstat(file, &status) ? 0 : (size_t)status.st_size;
    void *data = mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0);
    close(file);
    if (data == MAP_FAILED) return end_call(call, BAD_ARGUMENT);
    int32_t code = add_binary(magic, data, size, handle);
    munmap(data, size);
    return end_call(call, code);
}

EXPORTED int32_t aclrtBinaryLoadFromData(const void *data, size_t size,
                                         const struct load_options *options, void **handle) {
    ACL_CALL(16, data && handle, load_data(data, size, magic_of(options), handle));
}

EXPORTED int32_t aclrtBinaryLoadFromFile(const char *path, const struct load_options *options,
                                         void **handle) {
    ACL_CALL(17, path && handle, load_file(path, magic_of(options), handle));
}

EXPORTED int32_t aclrtBinaryUnLoad(void *handle) {
    if (!handle) return ACL_BAD_ARGUMENT;
    struct call call = begin_call(0, NULL);
    return end_call(call, remove_binary(handle));
}

EXPORTED int32_t aclrtBinaryGetFunction(void *binary, const char *name, void **function) {
    if (!binary || !name || !function) return ACL_BAD_ARGUMENT;
    struct call call = begin_call(0, NULL);
    return end_call(call, get_function(binary, name, function));
}

static int32_t launch_function(struct call call, const void *function, uint32_t blocks,
                               size_t args_size, void *stream) {
    if (!is_function(function)) return end_call(call, BAD_HANDLE);
    return end_call(call, launch(call, function, blocks, args_size, stream));
}

EXPORTED int32_t aclrtLaunchKernel(const void *function, uint32_t blocks, const void *args,
                                   size_t args_size, void *stream) {
    ACL_CALL(
        18, function && args,
        launch_function(begin_call(1119, "LaunchKernel"), function, blocks, args_size, stream));
}

EXPORTED int32_t aclrtLaunchKernelWithHostArgs(const void *function, uint32_t blocks, void *stream,
                                               UNUSED const void *config, const void *args,
                                               size_t args_size, UNUSED const void *placeholders,
                                               UNUSED size_t placeholder_count) {
    ACL_CALL(
        19, function && args,
        launch_function(begin_call(1160, "LaunchKernelV2"), function, blocks, args_size, stream));
}
