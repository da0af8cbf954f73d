// A kernel launcher that reports to msprof, in the way of Triton's. Build and run it without CANN:
//
//     c++ launcher.cpp -o launcher $(mscodec run --print-link-flags)
//     mscodec run -o out -- ./launcher
//
// -DPLANT_MISTAKE builds a variant whose kernels would be missing from a real profile.
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

#include <mscodec.h>

// With CANN, its own headers declare these.
struct Binary {
    uint32_t magic, version;
    const void *data;
    uint64_t size;
};
struct Command {
    uint64_t switches, more_switches;
    uint32_t device_count, devices[64], model, type;
};
extern "C" {
int32_t rtSetDevice(int32_t device);
int32_t rtStreamCreate(void **stream, int32_t priority);
int32_t rtStreamSynchronize(void *stream);
int32_t rtDevBinaryRegister(const Binary *binary, void **handle);
int32_t rtFunctionRegister(void *binary, const void *stub, const char *stub_name,
                           const void *kernel_name, uint32_t mode);
int32_t rtKernelLaunch(const void *stub, uint32_t blocks, void *args, uint32_t args_size,
                       void *unused, void *stream);
int32_t MsprofRegisterCallback(uint32_t module, int32_t (*callback)(uint32_t, void *, uint32_t));
uint64_t MsprofSysCycleTime();
uint64_t MsprofGetHashId(const char *name, size_t size);
int32_t MsprofReportApi(uint32_t aging, const mscodec_api *record);
int32_t MsprofReportCompactInfo(uint32_t aging, const void *record, uint32_t size);
int32_t MsprofReportAdditionalInfo(uint32_t aging, const void *record, uint32_t size);
}

namespace {

constexpr uint32_t APPLICATION = 33, CONTROL = 1, START = 1, STOP = 2, LAUNCH = 5;
constexpr uint32_t VECTOR_BINARY = 0x41415246, CUBE_BINARY = 0x41494343;
constexpr uint64_t WANTS_TIMES = 0x800, WANTS_SHAPES = 0x2;

std::atomic<uint64_t> switches;

int32_t on_command(uint32_t kind, void *data, uint32_t) {
    auto command = static_cast<const Command *>(data);
    if (kind == CONTROL && command->type == START) switches = command->switches;
    if (kind == CONTROL && command->type == STOP) switches = 0;
    return 0;
}

void require(int32_t code) {
    if (code == 0) return;
    std::fprintf(stderr, "CANN answered %d\n", code);
    std::exit(1);
}

using Shape = std::vector<uint32_t>;

class Kernel {
public:
    Kernel(std::string name, uint32_t magic) : name_(name), magic_(magic) {
        const char code[] = "the compiler's ELF file would be here";
        Binary binary{magic, 0, code, sizeof code};
        void *handle;
        require(rtDevBinaryRegister(&binary, &handle));
        require(rtFunctionRegister(handle, this, name.c_str(), name.c_str(), 0));
    }

    // The last shape is the output's.
    void launch(void *stream, uint32_t blocks, const std::vector<Shape> &shapes) {
        uint64_t wanted = switches, args = 0;
        uint64_t begin = wanted & WANTS_TIMES ? MsprofSysCycleTime() : 0;
        require(rtKernelLaunch(this, blocks, &args, sizeof args, nullptr, stream));
        if (!(wanted & WANTS_TIMES)) return;
#ifdef PLANT_MISTAKE
        begin = MsprofSysCycleTime();  // too late: the span must enclose the launch
#endif
        mscodec_api span;
        mscodec_init_api(&span);
        span.level = MSCODEC_LEVEL_NODE;
        span.type = LAUNCH;
        span.thread_id = syscall(SYS_gettid);
        span.begin_time = begin;
        span.end_time = MsprofSysCycleTime();
        span.item_id = MsprofGetHashId(name_.data(), name_.size());
        require(MsprofReportApi(false, &span));
        if (wanted & WANTS_SHAPES) describe(span, blocks, shapes);
    }

private:
    // Only their thread and time tie these records to the span.
    void describe(const mscodec_api &span, uint32_t blocks, const std::vector<Shape> &shapes) {
        mscodec_node_basic_info node;
        mscodec_init_node_basic_info(&node);
        node.thread_id = span.thread_id;
        node.timestamp = span.end_time;
        node.op_name = node.op_type = span.item_id;
        node.task_type = magic_ == VECTOR_BINARY ? MSCODEC_TASK_TYPE_AI_VECTOR_CORE
                                                 : MSCODEC_TASK_TYPE_AI_CORE;
        node.block_dim = blocks;
        require(MsprofReportCompactInfo(false, &node, sizeof node));

        mscodec_tensor_info info;
        mscodec_init_tensor_info(&info);
        info.thread_id = span.thread_id;
        info.timestamp = span.end_time;
        info.op_name = span.item_id;
        for (const Shape &shape : shapes) {
            mscodec_tensor &tensor = info.tensors[info.tensor_num++];
            bool is_output = &shape == &shapes.back();
            tensor.tensor_type = is_output ? MSCODEC_TENSOR_TYPE_OUTPUT : MSCODEC_TENSOR_TYPE_INPUT;
            tensor.format = MSCODEC_FORMAT_ND;
            tensor.data_type = MSCODEC_DATA_TYPE_FLOAT16;
            for (size_t i = 0; i < shape.size(); i++) tensor.shape[i] = shape[i];
        }
        info.data_len = MSCODEC_DATA_LEN(mscodec_tensor_info, tensors, info.tensor_num);
        require(MsprofReportAdditionalInfo(false, &info, sizeof info));
    }

    std::string name_;
    uint32_t magic_;
};

}  // namespace

int main() {
    void *stream;
    require(MsprofRegisterCallback(APPLICATION, on_command));
    require(rtSetDevice(0));
    require(rtStreamCreate(&stream, 0));
    Kernel matmul("matmul", CUBE_BINARY), relu("relu", VECTOR_BINARY);
    matmul.launch(stream, 24, {{64, 512}, {512, 128}, {64, 128}});
    relu.launch(stream, 48, {{64, 128}, {64, 128}});
    require(rtStreamSynchronize(stream));
}
