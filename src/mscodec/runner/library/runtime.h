/* The part of the runtime that ACL's calls are made of. */
#ifndef RUNTIME_H
#define RUNTIME_H

#include "npu.h"

EXPORTED int32_t rtSetDevice(int32_t device);
EXPORTED int32_t rtDeviceReset(int32_t device);
EXPORTED int32_t rtGetDevice(int32_t *device);
EXPORTED int32_t rtGetDeviceCount(int32_t *count);
EXPORTED int32_t rtDeviceSynchronize(void);
EXPORTED int32_t rtStreamCreate(void **stream, int32_t priority);
EXPORTED int32_t rtStreamDestroy(void *stream);
EXPORTED int32_t rtStreamSynchronize(void *stream);
int32_t trace(mscodec_trace_user_data mark, void *stream);

enum { INFERRED_COPY = 8 };
EXPORTED int32_t rtMalloc(void **address, uint64_t size, uint32_t kind, uint16_t module);
EXPORTED int32_t rtMallocHost(void **address, uint64_t size, uint16_t module);
EXPORTED int32_t rtFree(void *address);
EXPORTED int32_t rtFreeHost(void *address);
EXPORTED int32_t rtMemcpy(void *to, uint64_t room, const void *from, uint64_t size, uint32_t kind);
EXPORTED int32_t rtMemcpyAsync(void *to, uint64_t room, const void *from, uint64_t size,
                               uint32_t kind, void *stream);
struct pointer_attributes {
    uint32_t device, place, page_size, reserved[4];
};
void describe_pointer(const void *address, struct pointer_attributes *attributes);

/* The magic numbers of binaries. */
enum { MAGIC_ANY_CORE = 0x43554245, MAGIC_CUBE = 0x41494343, MAGIC_VECTOR = 0x41415246 };
/* Only these five need the lock. */
int32_t add_binary(uint32_t magic, const void *data, uint64_t size, void **handle);
int32_t remove_binary(void *handle);
int32_t get_function(void *binary, const char *name, void **function);
bool is_function(const void *function);
int32_t launch(struct call call, const void *function, uint32_t blocks, uint64_t args_size,
               void *stream);

#endif
