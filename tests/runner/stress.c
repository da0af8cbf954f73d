/* stress LAUNCHES: eight threads report so many launches each on the default stream, use the other
 * entry points meanwhile, and fork once. `make libraries` also runs it under the sanitizers. */
#define _GNU_SOURCE
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <mscodec.h>

#define REQUIRE(condition) \
    do if (!(condition)) fprintf(stderr, "failed: %s\n", #condition), _exit(1); while (0)

struct binary { uint32_t magic, version; const void *data; uint64_t size; };
int32_t rtSetDevice(int32_t), rtStreamCreate(void **, int32_t), rtStreamDestroy(void *),
    rtDevBinaryRegister(const struct binary *, void **), rtDevBinaryUnRegister(void *),
    rtFunctionRegister(void *, const void *, const char *, const char *, uint32_t),
    rtKernelLaunch(const void *, uint32_t, const void *, uint32_t, void *, void *),
    aclrtMalloc(void **, size_t, uint32_t), aclrtFree(void *), aclrtSynchronizeStream(void *),
    aclrtMemcpyAsync(void *, size_t, const void *, size_t, uint32_t, void *), aclFinalize(void),
    MsprofRegisterCallback(uint32_t, int32_t (*)(uint32_t, void *, uint32_t)),
    MsprofReportApi(uint32_t, const void *),
    MsprofReportCompactInfo(uint32_t, const void *, uint32_t);
uint64_t MsprofSysCycleTime(void), MsprofGetHashId(const char *, size_t),
    mstxDomainRangeStartA(void *, const char *, void *);
void *mstxDomainCreateA(const char *), mstxRangeEnd(uint64_t);

enum { THREADS = 8, VECTOR = 0x41415246 };
static int launches, commands;

static int32_t on_command(uint32_t kind, void *data, uint32_t size) {
    __atomic_add_fetch(&commands, kind == 1 && data && size, __ATOMIC_RELAXED);
    return MsprofSysCycleTime() == 0;
}

static void launch(const char *name) {
    mscodec_api span;
    mscodec_node_basic_info node;
    mscodec_init_api(&span), mscodec_init_node_basic_info(&node);
    span.level = MSCODEC_LEVEL_NODE, span.type = 5, span.begin_time = MsprofSysCycleTime();
    REQUIRE(rtKernelLaunch(name, 8, name, 1, NULL, NULL) == 0);
    node.timestamp = span.end_time = MsprofSysCycleTime();
    node.thread_id = span.thread_id = (uint32_t)syscall(SYS_gettid);
    node.op_name = node.op_type = span.item_id = MsprofGetHashId(name, strlen(name));
    node.task_type = MSCODEC_TASK_TYPE_AI_VECTOR_CORE, node.block_dim = 8;
    REQUIRE(MsprofReportApi(0, &span) == 0 && MsprofReportCompactInfo(0, &node, sizeof node) == 0);
}

static void use_the_rest(const char *name) {
    void *stream, *memory;
    REQUIRE(rtStreamCreate(&stream, 0) == 0 && aclrtMalloc(&memory, 4, 0) == 0);
    uint64_t range = mstxDomainRangeStartA(mstxDomainCreateA("stress"), name, stream);
    REQUIRE(range && aclrtMemcpyAsync(memory, 4, name, 4, 4, stream) == 0);
    mstxRangeEnd(range);
    REQUIRE(aclrtSynchronizeStream(stream) == 0 && memcmp(memory, name, 4) == 0);
    REQUIRE(aclrtFree(memory) == 0 && rtStreamDestroy(stream) == 0);
}

static void *work(void *number) {
    char name[32];
    void *binary;
    snprintf(name, sizeof name, "kernel_%u", (unsigned)(uintptr_t)number);
    REQUIRE(rtSetDevice(0) == 0 &&
            MsprofRegisterCallback((uint32_t)(uintptr_t)number, on_command) == 0);
    REQUIRE(rtDevBinaryRegister(&(struct binary){VECTOR, 0, "x", 1}, &binary) == 0);
    REQUIRE(rtFunctionRegister(binary, name, name, name, 0) == 0);
    for (int i = 0; i < launches; i++) {
        launch(name);
        if (i % 100 == 0) use_the_rest(name);
        if (i != launches / 2) continue;
        int status;
        pid_t child = fork();
        if (!child) launch(name), _exit(0);
        REQUIRE(waitpid(child, &status, 0) == child && status == 0);
    }
    REQUIRE(rtDevBinaryUnRegister(binary) == 0);
    return NULL;
}

int main(int count, char **arguments) {
    pthread_t threads[THREADS];
    REQUIRE(count == 2);
    launches = atoi(arguments[1]);
    for (uintptr_t i = 0; i < THREADS; i++) pthread_create(&threads[i], NULL, work, (void *)i);
    for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
    REQUIRE(aclFinalize() == 0 && commands == 4 * THREADS);
}
