/* launches COUNT FILE: prints the seconds of a launch with its three records, and of four small
 * writes to FILE; then its own peak memory in kB. The two take turns, so noise hits both alike. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include <mscodec.h>

struct binary { uint32_t magic, version; const void *data; uint64_t size; };
int32_t rtSetDevice(int32_t), rtDevBinaryRegister(const struct binary *, void **),
    rtFunctionRegister(void *, const void *, const char *, const char *, uint32_t),
    rtKernelLaunch(const void *, uint32_t, const void *, uint32_t, void *, void *),
    MsprofReportApi(uint32_t, const void *),
    MsprofReportCompactInfo(uint32_t, const void *, uint32_t),
    MsprofReportAdditionalInfo(uint32_t, const void *, uint32_t);
uint64_t MsprofSysCycleTime(void), MsprofGetHashId(const char *, size_t);

enum { TURN = 1000, WRITE_BYTES = 64 };
static const char name[] = "triton_poi_fused_add_0";

static double cpu_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static int launch(uint32_t thread) {
    mscodec_api span;
    mscodec_node_basic_info node;
    mscodec_tensor_info info;
    mscodec_init_api(&span), mscodec_init_node_basic_info(&node), mscodec_init_tensor_info(&info);
    span.level = MSCODEC_LEVEL_NODE, span.type = 5, span.begin_time = MsprofSysCycleTime();
    int code = rtKernelLaunch(name, 8, name, 8, NULL, NULL);
    info.timestamp = node.timestamp = span.end_time = MsprofSysCycleTime();
    info.thread_id = node.thread_id = span.thread_id = thread;
    info.op_name = node.op_name = node.op_type = span.item_id = MsprofGetHashId(name, strlen(name));
    node.task_type = MSCODEC_TASK_TYPE_AI_VECTOR_CORE, node.block_dim = 8;
    info.tensor_num = 1, info.tensors[0].shape[0] = 1024;
    return code | MsprofReportApi(0, &span) | MsprofReportCompactInfo(0, &node, sizeof node) |
           MsprofReportAdditionalInfo(0, &info, sizeof info);
}

/* getrusage would count the memory of the process that forked us. */
static long peak_kilobytes(void) {
    char line[256];
    long peak = 0;
    FILE *status = fopen("/proc/self/status", "r");
    while (fgets(line, sizeof line, status)) sscanf(line, "VmHWM: %ld", &peak);
    return peak;
}

int main(int count, char **arguments) {
    static const char bytes[WRITE_BYTES];
    void *binary;
    if (count != 3) return 2;
    int turns = atoi(arguments[1]) / TURN, file = creat(arguments[2], 0600);
    uint32_t thread = (uint32_t)syscall(SYS_gettid);
    int failed = rtSetDevice(0) ||
                 rtDevBinaryRegister(&(struct binary){0x41415246, 0, "x", 1}, &binary) ||
                 rtFunctionRegister(binary, name, name, name, 0);
    double launching = 0, writing = 0;
    for (int turn = 0; turn < turns; turn++) {
        double begin = cpu_seconds();
        for (int i = 0; i < TURN; i++) failed |= launch(thread);
        double middle = cpu_seconds();
        for (int i = 0; i < 4 * TURN; i++)
            failed |= write(file, bytes, sizeof bytes) != sizeof bytes;
        launching += middle - begin, writing += cpu_seconds() - middle;
    }
    printf("%g %g %ld\n", launching / turns / TURN, writing / turns / TURN, peak_kilobytes());
    return failed;
}
