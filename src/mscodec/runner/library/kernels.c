/* Binaries, the functions in them, and launches. */
#include "runtime.h"

#include "binary.h"

struct function {
    /* The next of the same binary. */
    struct function *next;
    /* The program's stub, or a handle of ours. */
    const void *key;
    bool is_stub;
    struct task task;
};

struct binary {
    struct function *functions;
    uint32_t magic;
    size_t size;
    uint8_t data[];
};

int32_t add_binary(uint32_t magic, const void *data, uint64_t size, void **handle) {
    bool is_known = magic == MAGIC_ANY_CORE || magic == MAGIC_CUBE || magic == MAGIC_VECTOR;
    if (!is_known || !data || !size || size > UINT32_MAX || !handle) return BAD_ARGUMENT;
    struct binary *binary = malloc(sizeof *binary + size);
    if (!binary) return NO_MEMORY;
    binary->functions = NULL, binary->magic = magic, binary->size = size;
    memcpy(binary->data, data, size);
    if ((*handle = new_handle(BINARIES, binary))) return 0;
    free(binary);
    return NO_MEMORY;
}

int32_t remove_binary(void *handle) {
    struct binary *binary = table_remove(BINARIES, (uintptr_t)handle);
    if (!binary) return handle ? BAD_HANDLE : BAD_ARGUMENT;
    for (struct function *function = binary->functions, *next; function; function = next) {
        next = function->next;
        free(table_remove(FUNCTIONS, (uintptr_t)function->key));
    }
    free(binary);
    return 0;
}

static uint64_t duration_of(struct kernel kernel) {
    for (const char *name = npu.settings->durations; *name;) {
        const char *number = name + strlen(name) + 1;
        if (strlen(name) == kernel.name_size && !memcmp(name, kernel.name, kernel.name_size))
            return strtoull(number, NULL, 10);
        name = number + strlen(number) + 1;
    }
    return npu.settings->kernel_ns;
}

static int32_t describe_kernel(const struct binary *binary, const char *name, struct task *task) {
    struct kernel kernel = {.name = name, .name_size = strlen(name)};
    kernel.type = binary->magic == MAGIC_VECTOR ? MSCODEC_RUNTIME_TASK_TYPE_KERNEL_AIVEC
                                                : MSCODEC_RUNTIME_TASK_TYPE_KERNEL_AICORE;
    enum search_result result = find_kernel(binary->data, binary->size, &kernel);
    if (result == NO_SUCH_KERNEL) return UNKNOWN_KERNEL;
    if (result == DAMAGED_ELF) notice(DAMAGED_BINARY);
    *task = (struct task){.type = kernel.type, .ratio = kernel.ratio};
    task->duration_ns = duration_of(kernel);
    task->name_id = kernel.name_size ? keep_name(kernel.name, kernel.name_size) : 0;
    return 0;
}

/* With no stub, the function gets a handle as its key. */
static int32_t add_function(struct binary *binary, struct task task, const void *stub) {
    struct function *function = malloc(sizeof *function);
    const void *key = stub ? stub : new_handle(FUNCTIONS, function);
    if (!key || (stub && !table_add(FUNCTIONS, (uintptr_t)stub, function))) {
        free(function);
        return NO_MEMORY;
    }
    *function = (struct function){binary->functions, key, stub != NULL, task};
    binary->functions = function;
    return 0;
}

/* Asking again gives the same handle. */
int32_t get_function(void *handle, const char *name, void **key) {
    struct binary *binary = table_find(BINARIES, (uintptr_t)handle);
    struct task task;
    int32_t code = binary ? describe_kernel(binary, name, &task) : BAD_HANDLE;
    if (code) return code;
    struct function *function = binary->functions;
    while (function && (function->is_stub || function->task.name_id != task.name_id))
        function = function->next;
    if (!function && (code = add_function(binary, task, NULL))) return code;
    *key = (void *)(function ? function : binary->functions)->key;
    return 0;
}

bool is_function(const void *key) { return table_find(FUNCTIONS, (uintptr_t)key); }

int32_t launch(struct call call, const void *key, uint32_t blocks, uint64_t args_size,
               void *handle) {
    if (!key || !blocks || blocks > UINT16_MAX || !args_size) return BAD_ARGUMENT;
    struct stream *stream;
    int32_t code = find_stream(handle, &stream);
    if (code) return code;
    struct function *function = table_find(FUNCTIONS, (uintptr_t)key);
    if (!function) return UNKNOWN_KERNEL;
    struct task task = function->task;
    task.blocks = (uint16_t)blocks, task.args_size = (uint16_t)args_size;
    queue_task(stream, call.begin, task, NULL);
    return 0;
}

struct binary_description {
    uint32_t magic, version;
    const void *data;
    uint64_t size;
};

EXPORTED int32_t rtDevBinaryRegister(const struct binary_description *binary, void **handle) {
    struct call call = begin_call(1000, "DevBinaryRegister");
    if (!binary) return end_call(call, BAD_ARGUMENT);
    return end_call(call, add_binary(binary->magic, binary->data, binary->size, handle));
}

EXPORTED int32_t rtDevBinaryUnRegister(void *handle) {
    struct call call = begin_call(1001, "DevBinaryUnRegister");
    return end_call(call, remove_binary(handle));
}

EXPORTED int32_t rtFunctionRegister(void *handle, const void *stub, UNUSED const char *stub_name,
                                    const char *kernel_name, UNUSED uint32_t mode) {
    struct call call = begin_call(1002, "FunctionRegister");
    if (!handle || !stub) return end_call(call, BAD_ARGUMENT);
    struct binary *binary = table_find(BINARIES, (uintptr_t)handle);
    if (!binary) return end_call(call, BAD_HANDLE);
    struct task task;
    int32_t code = describe_kernel(binary, kernel_name ? kernel_name : "", &task);
    if (!code) code = is_function(stub) ? REPEATED_STUB : add_function(binary, task, stub);
    return end_call(call, code);
}

EXPORTED int32_t rtKernelLaunch(const void *stub, uint32_t blocks, const void *args,
                                uint32_t args_size, UNUSED void *shared_memory, void *stream) {
    struct call call = begin_call(1003, "KernelLaunch");
    return end_call(call, args ? launch(call, stub, blocks, args_size, stream) : BAD_ARGUMENT);
}

struct launch_args {
    const void *args, *host_inputs;
    uint32_t size;
};

EXPORTED int32_t rtKernelLaunchWithFlagV2(const void *stub, uint32_t blocks,
                                          const struct launch_args *args, void *shared_memory,
                                          void *stream, UNUSED uint32_t flags,
                                          UNUSED const void *config) {
    return rtKernelLaunch(stub, blocks, args ? args->args : NULL, args ? args->size : 0,
                          shared_memory, stream);
}
