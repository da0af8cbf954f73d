/* The records of CANN msprof as C structs, for C11 and C++11, with GCC or Clang.
 * `make header` writes this file from the record classes of mscodec; docs/c.md explains it. */
#ifndef MSCODEC_H
#define MSCODEC_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "mscodec.h needs a little-endian machine"
#endif

#ifdef __cplusplus
#define MSCODEC_HAS_SIZE(name, size) static_assert(sizeof(name) == size, #name " has a wrong size")
#else
#define MSCODEC_HAS_SIZE(name, size) _Static_assert(sizeof(name) == size, #name " has a wrong size")
#endif

/* A pointer to any byte of any buffer may be cast to such a struct. */
#define MSCODEC_STRUCT __extension__ typedef struct __attribute__((packed, may_alias))

/* The data_len of a record whose last array has `count` items in use. */
#define MSCODEC_DATA_LEN(name, array, count) \
    ((uint32_t)(offsetof(name, array) - 24 + (size_t)(count) * sizeof(((name *)0)->array[0])))

static inline uint64_t mscodec_hash_bytes_(const void *name, size_t size, int is_signed) {
    uint32_t high = 0, low = 0;
    if (!name || !size) return UINT64_MAX;
    for (size_t i = 0; i < size; i++) {
        uint32_t byte = ((const uint8_t *)name)[i];
        if (is_signed && byte >= 0x80) byte -= 0x100;
        high = high * 29 + byte;
        low = low * 131 + byte;
    }
    return (uint64_t)high << 32 | low;
}

/* The id under which records hold a name, as the collector gives it on aarch64. */
static inline uint64_t mscodec_hash_name(const void *name, size_t size) {
    return mscodec_hash_bytes_(name, size, 0);
}

/* The same on x86-64, where `char` is signed. ASCII names have the same id on both. */
static inline uint64_t mscodec_hash_name_signed(const void *name, size_t size) {
    return mscodec_hash_bytes_(name, size, 1);
}

enum mscodec_acl_class {
    MSCODEC_ACL_CLASS_ACL_OP = 1,
    MSCODEC_ACL_CLASS_ACL_MODEL = 2,
    MSCODEC_ACL_CLASS_ACL_RTS = 3,
    MSCODEC_ACL_CLASS_ACL_OTHERS = 4,
    MSCODEC_ACL_CLASS_ACL_NN = 5,
    MSCODEC_ACL_CLASS_ACL_ASCENDC = 6,
    MSCODEC_ACL_CLASS_HOST_HCCL = 7,
    MSCODEC_ACL_CLASS_ACL_DVPP = 9,
    MSCODEC_ACL_CLASS_ACL_GRAPH = 10,
    MSCODEC_ACL_CLASS_ACL_ATB = 11,
};

enum mscodec_copy_direction {
    MSCODEC_COPY_DIRECTION_HOST_TO_HOST = 0,
    MSCODEC_COPY_DIRECTION_HOST_TO_DEVICE = 1,
    MSCODEC_COPY_DIRECTION_DEVICE_TO_HOST = 2,
    MSCODEC_COPY_DIRECTION_DEVICE_TO_DEVICE = 3,
    MSCODEC_COPY_DIRECTION_MANAGED_MEMORY = 4,
    MSCODEC_COPY_DIRECTION_ADDR_DEVICE_TO_DEVICE = 5,
    MSCODEC_COPY_DIRECTION_HOST_TO_DEVICE_EX = 6,
    MSCODEC_COPY_DIRECTION_DEVICE_TO_HOST_EX = 7,
};

enum mscodec_data_type {
    MSCODEC_DATA_TYPE_FLOAT = 0,
    MSCODEC_DATA_TYPE_FLOAT16 = 1,
    MSCODEC_DATA_TYPE_INT8 = 2,
    MSCODEC_DATA_TYPE_INT32 = 3,
    MSCODEC_DATA_TYPE_UINT8 = 4,
    MSCODEC_DATA_TYPE_INT16 = 6,
    MSCODEC_DATA_TYPE_UINT16 = 7,
    MSCODEC_DATA_TYPE_UINT32 = 8,
    MSCODEC_DATA_TYPE_INT64 = 9,
    MSCODEC_DATA_TYPE_UINT64 = 10,
    MSCODEC_DATA_TYPE_DOUBLE = 11,
    MSCODEC_DATA_TYPE_BOOL = 12,
    MSCODEC_DATA_TYPE_STRING = 13,
    MSCODEC_DATA_TYPE_DUAL_SUB_INT8 = 14,
    MSCODEC_DATA_TYPE_DUAL_SUB_UINT8 = 15,
    MSCODEC_DATA_TYPE_COMPLEX64 = 16,
    MSCODEC_DATA_TYPE_COMPLEX128 = 17,
    MSCODEC_DATA_TYPE_QINT8 = 18,
    MSCODEC_DATA_TYPE_QINT16 = 19,
    MSCODEC_DATA_TYPE_QINT32 = 20,
    MSCODEC_DATA_TYPE_QUINT8 = 21,
    MSCODEC_DATA_TYPE_QUINT16 = 22,
    MSCODEC_DATA_TYPE_RESOURCE = 23,
    MSCODEC_DATA_TYPE_STRING_REF = 24,
    MSCODEC_DATA_TYPE_DUAL = 25,
    MSCODEC_DATA_TYPE_DT_VARIANT = 26,
    MSCODEC_DATA_TYPE_DT_BF16 = 27,
    MSCODEC_DATA_TYPE_DT_UNDEFINED = 28,
    MSCODEC_DATA_TYPE_DT_INT4 = 29,
    MSCODEC_DATA_TYPE_DT_UINT1 = 30,
    MSCODEC_DATA_TYPE_DT_INT2 = 31,
    MSCODEC_DATA_TYPE_DT_UINT2 = 32,
    MSCODEC_DATA_TYPE_DT_COMPLEX32 = 33,
    MSCODEC_DATA_TYPE_DT_HIFLOAT8 = 34,
    MSCODEC_DATA_TYPE_DT_FLOAT8_E5M2 = 35,
    MSCODEC_DATA_TYPE_DT_FLOAT8_E4M3FN = 36,
    MSCODEC_DATA_TYPE_DT_FLOAT8_E8M0 = 37,
    MSCODEC_DATA_TYPE_DT_FLOAT6_E3M2 = 38,
    MSCODEC_DATA_TYPE_DT_FLOAT6_E2M3 = 39,
    MSCODEC_DATA_TYPE_DT_FLOAT4_E2M1 = 40,
    MSCODEC_DATA_TYPE_DT_FLOAT4_E1M2 = 41,
    MSCODEC_DATA_TYPE_DT_MAX = 42,
    MSCODEC_DATA_TYPE_NUMBER_TYPE_BEGIN_ = 229,
    MSCODEC_DATA_TYPE_BOOL_ = 230,
    MSCODEC_DATA_TYPE_INT_ = 231,
    MSCODEC_DATA_TYPE_INT8_ = 232,
    MSCODEC_DATA_TYPE_INT16_ = 233,
    MSCODEC_DATA_TYPE_INT32_ = 234,
    MSCODEC_DATA_TYPE_INT64_ = 235,
    MSCODEC_DATA_TYPE_UINT_ = 236,
    MSCODEC_DATA_TYPE_UINT8_ = 237,
    MSCODEC_DATA_TYPE_UINT16_ = 238,
    MSCODEC_DATA_TYPE_UINT32_ = 239,
    MSCODEC_DATA_TYPE_UINT64_ = 240,
    MSCODEC_DATA_TYPE_FLOAT_ = 241,
    MSCODEC_DATA_TYPE_FLOAT16_ = 242,
    MSCODEC_DATA_TYPE_FLOAT32_ = 243,
    MSCODEC_DATA_TYPE_FLOAT64_ = 244,
    MSCODEC_DATA_TYPE_COMPLEX_ = 245,
    MSCODEC_DATA_TYPE_NUMBER_TYPE_END_ = 246,
    MSCODEC_DATA_TYPE_BF16 = 27,
};
#define MSCODEC_DATA_TYPE_UNDEFINED UINT32_C(0xffffffff)

enum mscodec_entry_type {
    MSCODEC_ENTRY_TYPE_AI_CORE = 0,
    MSCODEC_ENTRY_TYPE_AI_CPU = 1,
    MSCODEC_ENTRY_TYPE_AIV_SQE = 2,
    MSCODEC_ENTRY_TYPE_PLACE_HOLDER_SQE = 3,
    MSCODEC_ENTRY_TYPE_EVENT_RECORD_SQE = 4,
    MSCODEC_ENTRY_TYPE_EVENT_WAIT_SQE = 5,
    MSCODEC_ENTRY_TYPE_NOTIFY_RECORD_SQE = 6,
    MSCODEC_ENTRY_TYPE_NOTIFY_WAIT_SQE = 7,
    MSCODEC_ENTRY_TYPE_WRITE_VALUE_SQE = 8,
    MSCODEC_ENTRY_TYPE_VQ6_SQE = 9,
    MSCODEC_ENTRY_TYPE_TOF_SQE = 10,
    MSCODEC_ENTRY_TYPE_SDMA_SQE = 11,
    MSCODEC_ENTRY_TYPE_VPC_SQE = 12,
    MSCODEC_ENTRY_TYPE_JPEGE_SQE = 13,
    MSCODEC_ENTRY_TYPE_JPEGD_SQE = 14,
    MSCODEC_ENTRY_TYPE_DSA_SQE = 15,
    MSCODEC_ENTRY_TYPE_ROCCE_SQE = 16,
    MSCODEC_ENTRY_TYPE_PCIE_DMA_SQE = 17,
    MSCODEC_ENTRY_TYPE_HOST_CPU_SQE = 18,
    MSCODEC_ENTRY_TYPE_CDQM_SQE = 19,
    MSCODEC_ENTRY_TYPE_C_CORE_SQE = 20,
};

enum mscodec_format {
    MSCODEC_FORMAT_NCHW = 0,
    MSCODEC_FORMAT_NHWC = 1,
    MSCODEC_FORMAT_ND = 2,
    MSCODEC_FORMAT_NC1HWC0 = 3,
    MSCODEC_FORMAT_FRACTAL_Z = 4,
    MSCODEC_FORMAT_NC1C0HWPAD = 5,
    MSCODEC_FORMAT_NHWC1C0 = 6,
    MSCODEC_FORMAT_FSR_NCHW = 7,
    MSCODEC_FORMAT_FRACTAL_DECONV = 8,
    MSCODEC_FORMAT_C1HWNC0 = 9,
    MSCODEC_FORMAT_FRACTAL_DECONV_TRANSPOSE = 10,
    MSCODEC_FORMAT_FRACTAL_DECONV_SP_STRIDE_TRANS = 11,
    MSCODEC_FORMAT_NC1HWC0_C04 = 12,
    MSCODEC_FORMAT_FRACTAL_Z_C04 = 13,
    MSCODEC_FORMAT_CHWN = 14,
    MSCODEC_FORMAT_FRACTAL_DECONV_SP_STRIDE8_TRANS = 15,
    MSCODEC_FORMAT_HWCN = 16,
    MSCODEC_FORMAT_NC1KHKWHWC0 = 17,
    MSCODEC_FORMAT_BN_WEIGHT = 18,
    MSCODEC_FORMAT_FILTER_HWCK = 19,
    MSCODEC_FORMAT_HASHTABLE_LOOKUP_LOOKUPS = 20,
    MSCODEC_FORMAT_HASHTABLE_LOOKUP_KEYS = 21,
    MSCODEC_FORMAT_HASHTABLE_LOOKUP_VALUE = 22,
    MSCODEC_FORMAT_HASHTABLE_LOOKUP_OUTPUT = 23,
    MSCODEC_FORMAT_HASHTABLE_LOOKUP_HITS = 24,
    MSCODEC_FORMAT_C1HWNCOC0 = 25,
    MSCODEC_FORMAT_MD = 26,
    MSCODEC_FORMAT_NDHWC = 27,
    MSCODEC_FORMAT_FRACTAL_ZZ = 28,
    MSCODEC_FORMAT_FRACTAL_NZ = 29,
    MSCODEC_FORMAT_NCDHW = 30,
    MSCODEC_FORMAT_DHWCN = 31,
    MSCODEC_FORMAT_NDC1HWC0 = 32,
    MSCODEC_FORMAT_FRACTAL_Z_3D = 33,
    MSCODEC_FORMAT_CN = 34,
    MSCODEC_FORMAT_NC = 35,
    MSCODEC_FORMAT_DHWNC = 36,
    MSCODEC_FORMAT_FRACTAL_Z_3D_TRANSPOSE = 37,
    MSCODEC_FORMAT_FRACTAL_ZN_LSTM = 38,
    MSCODEC_FORMAT_FRACTAL_Z_G = 39,
    MSCODEC_FORMAT_RESERVED = 40,
    MSCODEC_FORMAT_ALL = 41,
    MSCODEC_FORMAT_NULL = 42,
    MSCODEC_FORMAT_ND_RNN_BIAS = 43,
    MSCODEC_FORMAT_FRACTAL_ZN_RNN = 44,
    MSCODEC_FORMAT_NYUV = 45,
    MSCODEC_FORMAT_NYUV_A = 46,
    MSCODEC_FORMAT_NCL = 47,
    MSCODEC_FORMAT_FRACTAL_Z_WINO = 48,
    MSCODEC_FORMAT_C1HWC0 = 49,
    MSCODEC_FORMAT_FRACTAL_NZ_C0_16 = 50,
    MSCODEC_FORMAT_FRACTAL_NZ_C0_32 = 51,
    MSCODEC_FORMAT_FRACTAL_NZ_C0_2 = 52,
    MSCODEC_FORMAT_FRACTAL_NZ_C0_4 = 53,
    MSCODEC_FORMAT_FRACTAL_NZ_C0_8 = 54,
    MSCODEC_FORMAT_END = 55,
    MSCODEC_FORMAT_UNKNOWN_ = 200,
    MSCODEC_FORMAT_DEFAULT_ = 201,
    MSCODEC_FORMAT_NC1KHKWHWC0_ = 202,
    MSCODEC_FORMAT_ND_ = 203,
    MSCODEC_FORMAT_NCHW_ = 204,
    MSCODEC_FORMAT_NHWC_ = 205,
    MSCODEC_FORMAT_HWCN_ = 206,
    MSCODEC_FORMAT_NC1HWC0_ = 207,
    MSCODEC_FORMAT_FRAC_Z_ = 208,
    MSCODEC_FORMAT_C1HWNCOC0_ = 209,
    MSCODEC_FORMAT_FRAC_NZ_ = 210,
    MSCODEC_FORMAT_NC1HWC0_C04_ = 211,
    MSCODEC_FORMAT_FRACTAL_Z_C04_ = 212,
    MSCODEC_FORMAT_NDHWC_ = 213,
    MSCODEC_FORMAT_FRACTAL_ZN_LSTM_ = 214,
    MSCODEC_FORMAT_FRACTAL_ZN_RNN_ = 215,
    MSCODEC_FORMAT_ND_RNN_BIAS_ = 216,
    MSCODEC_FORMAT_NDC1HWC0_ = 217,
    MSCODEC_FORMAT_NCDHW_ = 218,
    MSCODEC_FORMAT_FRACTAL_Z_3D_ = 219,
    MSCODEC_FORMAT_DHWNC_ = 220,
    MSCODEC_FORMAT_DHWCN_ = 221,
    MSCODEC_FORMAT_MAX = 255,
};
#define MSCODEC_FORMAT_UNDEFINED UINT32_C(0xffffffff)

enum mscodec_hccl_algorithm {
    MSCODEC_HCCL_ALGORITHM_NONE = 0,
    MSCODEC_HCCL_ALGORITHM_MESH = 1,
    MSCODEC_HCCL_ALGORITHM_RING = 2,
    MSCODEC_HCCL_ALGORITHM_NB = 3,
    MSCODEC_HCCL_ALGORITHM_HD = 4,
    MSCODEC_HCCL_ALGORITHM_NHR = 5,
    MSCODEC_HCCL_ALGORITHM_PIPELINE = 6,
    MSCODEC_HCCL_ALGORITHM_PAIRWISE = 7,
    MSCODEC_HCCL_ALGORITHM_STAR = 8,
};

enum mscodec_hccl_data_type {
    MSCODEC_HCCL_DATA_TYPE_INT8 = 0,
    MSCODEC_HCCL_DATA_TYPE_INT16 = 1,
    MSCODEC_HCCL_DATA_TYPE_INT32 = 2,
    MSCODEC_HCCL_DATA_TYPE_FP16 = 3,
    MSCODEC_HCCL_DATA_TYPE_FP32 = 4,
    MSCODEC_HCCL_DATA_TYPE_INT64 = 5,
    MSCODEC_HCCL_DATA_TYPE_UINT64 = 6,
    MSCODEC_HCCL_DATA_TYPE_UINT8 = 7,
    MSCODEC_HCCL_DATA_TYPE_UINT16 = 8,
    MSCODEC_HCCL_DATA_TYPE_UINT32 = 9,
    MSCODEC_HCCL_DATA_TYPE_FP64 = 10,
    MSCODEC_HCCL_DATA_TYPE_BFP16 = 11,
    MSCODEC_HCCL_DATA_TYPE_INT128 = 12,
    MSCODEC_HCCL_DATA_TYPE_HIF8 = 14,
    MSCODEC_HCCL_DATA_TYPE_FP8E4M3 = 15,
    MSCODEC_HCCL_DATA_TYPE_FP8E5M2 = 16,
    MSCODEC_HCCL_DATA_TYPE_FP8E8M0 = 17,
    MSCODEC_HCCL_DATA_TYPE_RESERVED = 255,
};
#define MSCODEC_HCCL_DATA_TYPE_INVALID_TYPE UINT32_C(0xffffffff)

enum mscodec_hccl_role {
    MSCODEC_HCCL_ROLE_DST = 0,
    MSCODEC_HCCL_ROLE_SRC = 1,
    MSCODEC_HCCL_ROLE_RESERVED = 255,
};
#define MSCODEC_HCCL_ROLE_INVALID_TYPE UINT32_C(0xffffffff)

enum mscodec_hwts_entry_type {
    MSCODEC_HWTS_ENTRY_TYPE_AI_CORE = 0,
    MSCODEC_HWTS_ENTRY_TYPE_AI_CPU = 1,
    MSCODEC_HWTS_ENTRY_TYPE_AIV_SQE = 2,
    MSCODEC_HWTS_ENTRY_TYPE_PLACE_HOLDER_SQE = 3,
    MSCODEC_HWTS_ENTRY_TYPE_EVENT_RECORD_SQE = 4,
    MSCODEC_HWTS_ENTRY_TYPE_EVENT_WAIT_SQE = 5,
    MSCODEC_HWTS_ENTRY_TYPE_NOTIFY_RECORD_SQE = 6,
    MSCODEC_HWTS_ENTRY_TYPE_NOTIFY_WAIT_SQE = 7,
    MSCODEC_HWTS_ENTRY_TYPE_WRITE_VALUE_SQE = 8,
    MSCODEC_HWTS_ENTRY_TYPE_SDMA_SQE = 9,
    MSCODEC_HWTS_ENTRY_TYPE_MAX_SQE = 10,
};

enum mscodec_level {
    MSCODEC_LEVEL_PYTORCH = 30000,
    MSCODEC_LEVEL_PTA = 25000,
    MSCODEC_LEVEL_MSPROFTX = 20500,
    MSCODEC_LEVEL_ACL = 20000,
    MSCODEC_LEVEL_MODEL = 15000,
    MSCODEC_LEVEL_NODE = 10000,
    MSCODEC_LEVEL_AICPU = 6000,
    MSCODEC_LEVEL_COMMUNICATION = 5500,
    MSCODEC_LEVEL_RUNTIME = 5000,
    MSCODEC_LEVEL_PROFILER = 4500,
    MSCODEC_LEVEL_DPU = 4000,
    MSCODEC_LEVEL_AI_CORE = 3000,
};

enum mscodec_link_type {
    MSCODEC_LINK_TYPE_ON_CHIP = 0,
    MSCODEC_LINK_TYPE_HCCS = 1,
    MSCODEC_LINK_TYPE_PCIE = 2,
    MSCODEC_LINK_TYPE_ROCE = 3,
    MSCODEC_LINK_TYPE_SIO = 4,
    MSCODEC_LINK_TYPE_HCCS_SW = 5,
    MSCODEC_LINK_TYPE_STANDARD_ROCE = 6,
    MSCODEC_LINK_TYPE_UB = 7,
    MSCODEC_LINK_TYPE_UBOE = 8,
    MSCODEC_LINK_TYPE_RESERVED = 255,
};
#define MSCODEC_LINK_TYPE_INVALID_TYPE UINT32_C(0xffffffff)

enum mscodec_rdma_type {
    MSCODEC_RDMA_TYPE_RDMA_SEND_NOTIFY = 0,
    MSCODEC_RDMA_TYPE_RDMA_SEND_PAYLOAD = 1,
    MSCODEC_RDMA_TYPE_RESERVED = 255,
};
#define MSCODEC_RDMA_TYPE_INVALID_TYPE UINT32_C(0xffffffff)

enum mscodec_reduce_op {
    MSCODEC_REDUCE_OP_SUM = 0,
    MSCODEC_REDUCE_OP_MUL = 1,
    MSCODEC_REDUCE_OP_MAX = 2,
    MSCODEC_REDUCE_OP_MIN = 3,
    MSCODEC_REDUCE_OP_RESERVED = 255,
};
#define MSCODEC_REDUCE_OP_INVALID_TYPE UINT32_C(0xffffffff)

enum mscodec_runtime_task_type {
    MSCODEC_RUNTIME_TASK_TYPE_KERNEL_AICORE = 0,
    MSCODEC_RUNTIME_TASK_TYPE_KERNEL_AICPU = 1,
    MSCODEC_RUNTIME_TASK_TYPE_EVENT_RECORD = 2,
    MSCODEC_RUNTIME_TASK_TYPE_EVENT_WAIT = 3,
    MSCODEC_RUNTIME_TASK_TYPE_MEMCPY_ASYNC = 5,
    MSCODEC_RUNTIME_TASK_TYPE_MAINTENANCE = 6,
    MSCODEC_RUNTIME_TASK_TYPE_CREATE_STREAM = 7,
    MSCODEC_RUNTIME_TASK_TYPE_MODEL_MAINTAINCE = 12,
    MSCODEC_RUNTIME_TASK_TYPE_MODEL_EXECUTE = 13,
    MSCODEC_RUNTIME_TASK_TYPE_NOTIFY_WAIT = 14,
    MSCODEC_RUNTIME_TASK_TYPE_NOTIFY_RECORD = 15,
    MSCODEC_RUNTIME_TASK_TYPE_RDMA_SEND = 16,
    MSCODEC_RUNTIME_TASK_TYPE_STREAM_SWITCH = 18,
    MSCODEC_RUNTIME_TASK_TYPE_STREAM_ACTIVE = 19,
    MSCODEC_RUNTIME_TASK_TYPE_LABEL_SET = 20,
    MSCODEC_RUNTIME_TASK_TYPE_PROFILER_TRACE = 23,
    MSCODEC_RUNTIME_TASK_TYPE_EVENT_RESET = 24,
    MSCODEC_RUNTIME_TASK_TYPE_RDMA_DB_SEND = 25,
    MSCODEC_RUNTIME_TASK_TYPE_PROFILER_TRACE_EX = 26,
    MSCODEC_RUNTIME_TASK_TYPE_CCU_LAUNCH = 30,
    MSCODEC_RUNTIME_TASK_TYPE_MEMSET_ASYNC = 32,
    MSCODEC_RUNTIME_TASK_TYPE_STARS_COMMON = 50,
    MSCODEC_RUNTIME_TASK_TYPE_FFTS_PLUS = 52,
    MSCODEC_RUNTIME_TASK_TYPE_WRITE_VALUE_TASK = 55,
    MSCODEC_RUNTIME_TASK_TYPE_PROFILING_ENABLE = 64,
    MSCODEC_RUNTIME_TASK_TYPE_PROFILING_DISABLE = 65,
    MSCODEC_RUNTIME_TASK_TYPE_KERNEL_AIVEC = 66,
    MSCODEC_RUNTIME_TASK_TYPE_MODEL_END_GRAPH = 67,
    MSCODEC_RUNTIME_TASK_TYPE_DEVICE_RINGBUFFER_CONTROL = 83,
    MSCODEC_RUNTIME_TASK_TYPE_REDUCE_ASYNC_V2 = 92,
    MSCODEC_RUNTIME_TASK_TYPE_FLIP_TASK = 98,
    MSCODEC_RUNTIME_TASK_TYPE_NOP = 103,
    MSCODEC_RUNTIME_TASK_TYPE_KERNEL_FUSION = 107,
    MSCODEC_RUNTIME_TASK_TYPE_KERNEL_MIX_AIC = 108,
    MSCODEC_RUNTIME_TASK_TYPE_KERNEL_MIX_AIV = 109,
    MSCODEC_RUNTIME_TASK_TYPE_KERNEL_SIMT = 600,
    MSCODEC_RUNTIME_TASK_TYPE_MODEL_WAIT_COMPLETE = 601,
};

enum mscodec_stars_function {
    MSCODEC_STARS_FUNCTION_TASK_BEGIN = 0,
    MSCODEC_STARS_FUNCTION_TASK_END = 1,
    MSCODEC_STARS_FUNCTION_FUSED_PART_BEGIN = 22,
    MSCODEC_STARS_FUNCTION_FUSED_PART_END = 23,
    MSCODEC_STARS_FUNCTION_SUB_TASK_BEGIN = 34,
    MSCODEC_STARS_FUNCTION_SUB_TASK_END = 35,
    MSCODEC_STARS_FUNCTION_BLOCK_BEGIN = 36,
    MSCODEC_STARS_FUNCTION_BLOCK_END = 37,
    MSCODEC_STARS_FUNCTION_TASK_COUNTERS = 40,
    MSCODEC_STARS_FUNCTION_BLOCK_COUNTERS = 41,
    MSCODEC_STARS_FUNCTION_WIDE_TASK_COUNTERS = 42,
};

enum mscodec_sub_task_type {
    MSCODEC_SUB_TASK_TYPE_AIC = 0,
    MSCODEC_SUB_TASK_TYPE_AIV = 1,
    MSCODEC_SUB_TASK_TYPE_NOTIFY_WAIT = 3,
    MSCODEC_SUB_TASK_TYPE_NOTIFY_RECORD = 4,
    MSCODEC_SUB_TASK_TYPE_WRITE_VALUE = 5,
    MSCODEC_SUB_TASK_TYPE_MIX_AIC = 6,
    MSCODEC_SUB_TASK_TYPE_MIX_AIV = 7,
    MSCODEC_SUB_TASK_TYPE_SDMA = 8,
    MSCODEC_SUB_TASK_TYPE_DATA_CONTEXT = 9,
    MSCODEC_SUB_TASK_TYPE_INVALIDATE_DATA_CONTEXT = 10,
    MSCODEC_SUB_TASK_TYPE_WRITEBACK_DATA_CONTEXT = 11,
    MSCODEC_SUB_TASK_TYPE_AI_CPU = 12,
    MSCODEC_SUB_TASK_TYPE_LOAD_CONTEXT = 13,
    MSCODEC_SUB_TASK_TYPE_DSA = 15,
};

enum mscodec_task_type {
    MSCODEC_TASK_TYPE_AI_CORE = 0,
    MSCODEC_TASK_TYPE_AI_CPU = 1,
    MSCODEC_TASK_TYPE_AI_VECTOR_CORE = 2,
    MSCODEC_TASK_TYPE_WRITE_BACK = 3,
    MSCODEC_TASK_TYPE_MIX_AIC = 4,
    MSCODEC_TASK_TYPE_MIX_AIV = 5,
    MSCODEC_TASK_TYPE_FFTS_PLUS = 6,
    MSCODEC_TASK_TYPE_DSA_SQE = 7,
    MSCODEC_TASK_TYPE_DVPP = 8,
    MSCODEC_TASK_TYPE_COMMUNICATION = 9,
    MSCODEC_TASK_TYPE_FUSION = 10,
    MSCODEC_TASK_TYPE_INVALID = 11,
    MSCODEC_TASK_TYPE_HCCL_AI_CPU = 256,
    MSCODEC_TASK_TYPE_AIV = 2,
    MSCODEC_TASK_TYPE_DSA = 7,
    MSCODEC_TASK_TYPE_HCCL = 9,
};

enum mscodec_tensor_type {
    MSCODEC_TENSOR_TYPE_INPUT = 0,
    MSCODEC_TENSOR_TYPE_OUTPUT = 1,
};

enum mscodec_transport_type {
    MSCODEC_TRANSPORT_TYPE_SDMA = 0,
    MSCODEC_TRANSPORT_TYPE_RDMA = 1,
    MSCODEC_TRANSPORT_TYPE_LOCAL = 2,
    MSCODEC_TRANSPORT_TYPE_UB = 3,
    MSCODEC_TRANSPORT_TYPE_ROCE = 4,
    MSCODEC_TRANSPORT_TYPE_RESERVED = 255,
};
#define MSCODEC_TRANSPORT_TYPE_INVALID_TYPE UINT32_C(0xffffffff)

enum mscodec_wide_entry_type {
    MSCODEC_WIDE_ENTRY_TYPE_AI_CORE = 0,
    MSCODEC_WIDE_ENTRY_TYPE_AIV_SQE = 1,
    MSCODEC_WIDE_ENTRY_TYPE_FUSION = 2,
    MSCODEC_WIDE_ENTRY_TYPE_PLACE_HOLDER_SQE = 3,
    MSCODEC_WIDE_ENTRY_TYPE_AICPU_H = 4,
    MSCODEC_WIDE_ENTRY_TYPE_AICPU_D = 5,
    MSCODEC_WIDE_ENTRY_TYPE_NOTIFY_RECORD_SQE = 6,
    MSCODEC_WIDE_ENTRY_TYPE_NOTIFY_WAIT_SQE = 7,
    MSCODEC_WIDE_ENTRY_TYPE_WRITE_VALUE_SQE = 8,
    MSCODEC_WIDE_ENTRY_TYPE_UBDMA = 9,
    MSCODEC_WIDE_ENTRY_TYPE_ASYNCDMA = 10,
    MSCODEC_WIDE_ENTRY_TYPE_SDMA_SQE = 11,
    MSCODEC_WIDE_ENTRY_TYPE_VPC_SQE = 12,
    MSCODEC_WIDE_ENTRY_TYPE_JPEGE_SQE = 13,
    MSCODEC_WIDE_ENTRY_TYPE_JPEGD_SQE = 14,
    MSCODEC_WIDE_ENTRY_TYPE_CMO_SQE = 15,
    MSCODEC_WIDE_ENTRY_TYPE_CCU_SQE = 16,
    MSCODEC_WIDE_ENTRY_TYPE_CONDITION_SQE = 20,
    MSCODEC_WIDE_ENTRY_TYPE_END_SQE = 21,
};

enum mscodec_result_code {
    MSCODEC_RESULT_CODE_REFUSED = -1,
    MSCODEC_RESULT_CODE_OK = 0,
    MSCODEC_RESULT_CODE_NO_MEMORY = 1,
    MSCODEC_RESULT_CODE_GET_ENV = 2,
    MSCODEC_RESULT_CODE_CONFIG_INVALID = 3,
    MSCODEC_RESULT_CODE_ACL_JSON_OFF = 4,
    MSCODEC_RESULT_CODE_ERROR = 5,
    MSCODEC_RESULT_CODE_UNINITIALIZED = 6,
};

enum mscodec_switch {
    MSCODEC_SWITCH_TASK_TIME_L1 = 2,
    MSCODEC_SWITCH_TASK_TIME = 2048,
    MSCODEC_SWITCH_MODEL_EXECUTE = 16777216,
};
#define MSCODEC_SWITCH_OP_DETAIL UINT32_C(0x80000000)
#define MSCODEC_SWITCH_MODEL_LOAD UINT64_C(0x8000000000000000)
#define MSCODEC_SWITCH_ALL UINT64_C(0x8000000081000802)

/* One input or output of an operator. Its shape ends at the first 0. */
MSCODEC_STRUCT mscodec_tensor {
    uint32_t tensor_type;
    uint32_t format;
    uint32_t data_type;
    uint32_t shape[8];
} mscodec_tensor;
MSCODEC_HAS_SIZE(mscodec_tensor, 44);

/* How hard one accelerator uses memory, as levels without a unit. */
MSCODEC_STRUCT mscodec_accelerator_sample {
    uint16_t function:6;
    uint16_t counter:4;
    uint16_t die:6;
    uint16_t magic_number;
    uint8_t spare_4[4];
    uint64_t timestamp;
    uint8_t spare_16[2];
    uint16_t accelerator;
    uint8_t spare_20[12];
    uint64_t write_bandwidth_level;
    uint64_t read_bandwidth_level;
    uint64_t writes_outstanding_level;
    uint64_t reads_outstanding_level;
} mscodec_accelerator_sample;
MSCODEC_HAS_SIZE(mscodec_accelerator_sample, 64);
static inline void mscodec_init_accelerator_sample(mscodec_accelerator_sample *r) {
    memset(r, 0, sizeof *r); r->function = 26; r->magic_number = 27603;
}

/* A record with a payload of up to 232 bytes. Subclass it to declare one. */
MSCODEC_STRUCT mscodec_additional_info {
    uint16_t magic_number;
    uint16_t level;
    uint32_t type;
    uint32_t thread_id;
    uint32_t data_len;
    uint64_t timestamp;
    uint8_t data[232];
} mscodec_additional_info;
MSCODEC_HAS_SIZE(mscodec_additional_info, 256);
static inline void mscodec_init_additional_info(mscodec_additional_info *r) {
    memset(r, 0, sizeof *r); r->magic_number = 23130; r->data_len = 232;
}

/* The hardware counters of a task, on the chips before STARS. */
MSCODEC_STRUCT mscodec_ai_core_profile {
    uint8_t :4;
    uint8_t counter:4;
    uint8_t spare_1[1];
    uint16_t magic_number;
    uint8_t spare_4[2];
    uint16_t task_id;
    uint8_t spare_8[8];
    uint64_t total_cycles;
    uint8_t spare_24[8];
    uint64_t counters[8];
    uint32_t stream_id:11;
    uint8_t :5;
    uint8_t spare_98[30];
} mscodec_ai_core_profile;
MSCODEC_HAS_SIZE(mscodec_ai_core_profile, 128);
static inline void mscodec_init_ai_core_profile(mscodec_ai_core_profile *r) {
    memset(r, 0, sizeof *r); r->magic_number = 27603;
}

/* The tick at which a block of a kernel passed a point in its code. */
MSCODEC_STRUCT mscodec_aic_timestamp {
    uint64_t syscyc;
    uint32_t block_id;
    uint32_t desc_id;
    uint64_t cur_pc;
} mscodec_aic_timestamp;
MSCODEC_HAS_SIZE(mscodec_aic_timestamp, 24);
static inline void mscodec_init_aic_timestamp(mscodec_aic_timestamp *r) {
    memset(r, 0, sizeof *r);
}

/* Up to nine `AicTimestamp` entries, counted by `data_len`. */
MSCODEC_STRUCT mscodec_aic_timestamp_info {
    uint16_t magic_number;
    uint16_t level;
    uint32_t type;
    uint32_t thread_id;
    uint32_t data_len;
    uint64_t timestamp;
    mscodec_aic_timestamp entries[9];
    uint8_t spare_240[16];
} mscodec_aic_timestamp_info;
MSCODEC_HAS_SIZE(mscodec_aic_timestamp_info, 256);
static inline void mscodec_init_aic_timestamp_info(mscodec_aic_timestamp_info *r) {
    memset(r, 0, sizeof *r); r->magic_number = 23130; r->level = 3000; r->data_len = 216;
}

/* One turn of the computation that is fused with communication. */
MSCODEC_STRUCT mscodec_aicpu_compute_turn {
    uint16_t magic_number;
    uint16_t level;
    uint32_t type;
    uint32_t thread_id;
    uint32_t data_len;
    uint64_t timestamp;
    uint64_t wait_time;
    uint64_t start_time;
    uint64_t end_time;
    uint64_t data_size;
    uint32_t device_id;
    uint16_t stream_word;
    uint16_t task_word;
    uint8_t version;
    uint8_t turns;
    uint8_t turn;
    uint8_t spare_67[189];
} mscodec_aicpu_compute_turn;
MSCODEC_HAS_SIZE(mscodec_aicpu_compute_turn, 256);
static inline void mscodec_init_aicpu_compute_turn(mscodec_aicpu_compute_turn *r) {
    memset(r, 0, sizeof *r); r->magic_number = 23130; r->level = 6000; r->type = 5;
    r->data_len = 43;
}

/* The task ids of a stream that the AI CPU fills wrap. */
MSCODEC_STRUCT mscodec_aicpu_flip {
    uint16_t magic_number;
    uint16_t level;
    uint32_t type;
    uint32_t thread_id;
    uint32_t data_len;
    uint64_t timestamp;
    uint16_t stream_word;
    uint16_t task_word;
    uint32_t flip_num;
    uint8_t spare_32[224];
} mscodec_aicpu_flip;
MSCODEC_HAS_SIZE(mscodec_aicpu_flip, 256);
static inline void mscodec_init_aicpu_flip(mscodec_aicpu_flip *r) {
    memset(r, 0, sizeof *r); r->magic_number = 23130; r->level = 6000; r->type = 11;
    r->data_len = 8;
}

/* A record of a type that has no class of its own. Times are device ticks. */
MSCODEC_STRUCT mscodec_aicpu_info {
    uint16_t magic_number;
    uint16_t level;
    uint32_t type;
    uint32_t thread_id;
    uint32_t data_len;
    uint64_t timestamp;
    uint8_t data[232];
} mscodec_aicpu_info;
MSCODEC_HAS_SIZE(mscodec_aicpu_info, 256);
static inline void mscodec_init_aicpu_info(mscodec_aicpu_info *r) {
    memset(r, 0, sizeof *r); r->magic_number = 23130; r->level = 6000; r->data_len = 232;
}

/* A kernel's first (`which` 0) or last (1) task on its main stream. */
MSCODEC_STRUCT mscodec_aicpu_op_boundary {
    uint16_t magic_number;
    uint16_t level;
    uint32_t type;
    uint32_t thread_id;
    uint32_t data_len;
    uint64_t timestamp;
    uint16_t kernel_stream_word;
    uint16_t kernel_task_word;
    uint16_t stream_word;
    uint16_t task_word;
    uint16_t which;
    uint8_t spare_34[222];
} mscodec_aicpu_op_boundary;
MSCODEC_HAS_SIZE(mscodec_aicpu_op_boundary, 256);
static inline void mscodec_init_aicpu_op_boundary(mscodec_aicpu_op_boundary *r) {
    memset(r, 0, sizeof *r); r->magic_number = 23130; r->level = 6000; r->type = 12;
    r->data_len = 10;
}

/* The collective that an AI CPU kernel carries out. */
MSCODEC_STRUCT mscodec_aicpu_op_info {
    uint16_t magic_number;
    uint16_t level;
    uint32_t type;
    uint32_t thread_id;
    uint32_t data_len;
    uint64_t timestamp;
    uint8_t relay:1;
    uint8_t retry:1;
    uint8_t :6;
    uint8_t data_type;
    uint64_t alg_type;
    uint64_t count;
    uint64_t group_name;
    uint32_t rank_size;
    uint16_t stream_word;
    uint32_t task_word;
    uint8_t spare_60[196];
} mscodec_aicpu_op_info;
MSCODEC_HAS_SIZE(mscodec_aicpu_op_info, 256);
static inline void mscodec_init_aicpu_op_info(mscodec_aicpu_op_info *r) {
    memset(r, 0, sizeof *r); r->magic_number = 23130; r->level = 6000; r->type = 10;
    r->data_len = 36;
}

/* One run of an operator. The fields that end in `_time` are device ticks. */
MSCODEC_STRUCT mscodec_aicpu_operator_time {
    uint16_t magic_number;
    uint16_t level;
    uint32_t type;
    uint32_t thread_id;
    uint32_t data_len;
    uint64_t timestamp;
    uint16_t stream_word;
    uint16_t task_word;
    uint8_t spare_28[12];
    uint64_t start_time;
    uint64_t compute_start_us;
    uint64_t copy_start_us;
    uint64_t copy_end_us;
    uint8_t spare_72[8];
    uint64_t end_time;
    uint8_t spare_88[8];
    uint64_t submit_time;
    uint8_t spare_104[16];
    uint64_t done_time;
    uint8_t spare_128[4];
    uint32_t dispatch_us;
    uint8_t spare_136[120];
} mscodec_aicpu_operator_time;
MSCODEC_HAS_SIZE(mscodec_aicpu_operator_time, 256);
static inline void mscodec_init_aicpu_operator_time(mscodec_aicpu_operator_time *r) {
    memset(r, 0, sizeof *r); r->magic_number = 23130; r->level = 6000; r->data_len = 232;
}

/* The seven moments of one turn of the communication server. */
MSCODEC_STRUCT mscodec_aicpu_server_turn {
    uint16_t magic_number;
    uint16_t level;
    uint32_t type;
    uint32_t thread_id;
    uint32_t data_len;
    uint64_t timestamp;
    uint64_t server_start_time;
    uint64_t wait_time;
    uint64_t orchestration_time;
    uint64_t launch_time;
    uint64_t launch_done_time;
    uint64_t execution_done_time;
    uint64_t server_end_time;
    uint64_t data_size;
    uint32_t device_id;
    uint16_t stream_word;
    uint16_t task_word;
    uint8_t version;
    uint8_t turns;
    uint8_t turn;
    uint8_t spare_99[157];
} mscodec_aicpu_server_turn;
MSCODEC_HAS_SIZE(mscodec_aicpu_server_turn, 256);
static inline void mscodec_init_aicpu_server_turn(mscodec_aicpu_server_turn *r) {
    memset(r, 0, sizeof *r); r->magic_number = 23130; r->level = 6000; r->type = 4;
    r->data_len = 75;
}

/* One task that the AI CPU queued. With `group_name` 0 the entry is empty. */
MSCODEC_STRUCT mscodec_aicpu_task {
    uint64_t item_id;
    uint64_t ccl_tag;
    uint64_t group_name;
    uint32_t local_rank;
    uint32_t remote_rank;
    uint32_t rank_size;
    uint32_t stage;
    uint64_t notify_id;
    uint64_t timestamp;
    double duration_estimated;
    uint64_t src_addr;
    uint64_t dst_addr;
    uint64_t data_size;
    uint32_t task_word;
    uint8_t spare_92[4];
    uint16_t stream_word;
    uint16_t plane_id;
    uint8_t op_type;
    uint8_t data_type;
    uint8_t link_type;
    uint8_t transport_type;
    uint8_t rdma_type;
    uint8_t role;
    uint8_t work_flow_mode;
    uint8_t spare_107[9];
} mscodec_aicpu_task;
MSCODEC_HAS_SIZE(mscodec_aicpu_task, 116);
static inline void mscodec_init_aicpu_task(mscodec_aicpu_task *r) {
    memset(r, 0, sizeof *r); r->op_type = 255; r->data_type = 255; r->link_type = 255;
    r->transport_type = 255; r->rdma_type = 255; r->role = 255;
}

/* Two `AicpuTask` entries. */
MSCODEC_STRUCT mscodec_aicpu_task_info {
    uint16_t magic_number;
    uint16_t level;
    uint32_t type;
    uint32_t thread_id;
    uint32_t data_len;
    uint64_t timestamp;
    mscodec_aicpu_task tasks[2];
} mscodec_aicpu_task_info;
MSCODEC_HAS_SIZE(mscodec_aicpu_task_info, 256);
static inline void mscodec_init_aicpu_task_info(mscodec_aicpu_task_info *r) {
    memset(r, 0, sizeof *r); r->magic_number = 23130; r->level = 6000; r->type = 13;
    r->data_len = 232;
}

/* A call on a host thread, from `begin_time` to `end_time` in host ticks. */
MSCODEC_STRUCT mscodec_api {
    uint16_t magic_number;
    uint16_t level;
    uint32_t type;
    uint32_t thread_id;
    uint32_t reserve;
    uint64_t begin_time;
    uint64_t end_time;
    uint64_t item_id;
} mscodec_api;
MSCODEC_HAS_SIZE(mscodec_api, 40);
static inline void mscodec_init_api(mscodec_api *r) {
    memset(r, 0, sizeof *r); r->magic_number = 23130;
}

/* An operator's attributes, as the hash of their text. */
MSCODEC_STRUCT mscodec_attr_info {
    uint16_t magic_number;
    uint16_t level;
    uint32_t type;
    uint32_t thread_id;
    uint32_t data_len;
    uint64_t timestamp;
    uint64_t op_name;
    uint32_t attr_type;
    uint64_t hash_id;
    uint8_t spare_44[20];
} mscodec_attr_info;
MSCODEC_HAS_SIZE(mscodec_attr_info, 64);
static inline void mscodec_init_attr_info(mscodec_attr_info *r) {
    memset(r, 0, sizeof *r); r->magic_number = 23130; r->level = 10000; r->type = 9;
    r->data_len = 20;
}

/* The `block_dim` of a task, when the device decides it. */
MSCODEC_STRUCT mscodec_block_count {
    uint8_t mode;
    uint8_t tag;
    uint16_t size;
    uint8_t spare_4[4];
    uint64_t timestamp;
    uint16_t stream_id;
    uint16_t task_id;
    uint32_t block_dim;
    uint8_t spare_24[16];
} mscodec_block_count;
MSCODEC_HAS_SIZE(mscodec_block_count, 40);
static inline void mscodec_init_block_count(mscodec_block_count *r) {
    memset(r, 0, sizeof *r); r->mode = 1; r->tag = 15; r->size = 40;
}

/* A `WideStarsLog` of function 36 or 37, with its further fields. */
MSCODEC_STRUCT mscodec_block_log {
    uint16_t function:6;
    uint16_t counter:4;
    uint16_t entry_type:6;
    uint16_t magic_number;
    uint32_t task_id;
    uint64_t timestamp;
    uint8_t spare_16[4];
    uint8_t core_kind:1;
    uint8_t :7;
    uint8_t core_id;
    uint8_t spare_22[4];
    uint16_t block_id;
    uint8_t spare_28[4];
} mscodec_block_log;
MSCODEC_HAS_SIZE(mscodec_block_log, 32);
static inline void mscodec_init_block_log(mscodec_block_log *r) {
    memset(r, 0, sizeof *r); r->magic_number = 27603;
}

/* An operator of a captured graph. */
MSCODEC_STRUCT mscodec_capture_op_info {
    uint16_t magic_number;
    uint16_t level;
    uint32_t type;
    uint32_t thread_id;
    uint32_t data_len;
    uint64_t timestamp;
    uint32_t model_id;
    uint32_t device_id;
    uint32_t stream_id;
    uint32_t task_id;
    uint32_t task_type;
    uint32_t block_dim;
    uint64_t op_name;
    uint64_t op_type;
    uint64_t attr_id;
    uint64_t reserve;
    uint32_t op_flag;
    uint32_t tensor_num;
    mscodec_tensor tensors[3];
    uint8_t spare_220[36];
} mscodec_capture_op_info;
MSCODEC_HAS_SIZE(mscodec_capture_op_info, 256);
static inline void mscodec_init_capture_op_info(mscodec_capture_op_info *r) {
    memset(r, 0, sizeof *r); r->magic_number = 23130; r->level = 5000; r->type = 805;
    r->data_len = 64;
}

/* `CaptureOpInfo` of CANN 8.5. Readers know it by its `data_len`, which is 48 + 44n. */
MSCODEC_STRUCT mscodec_capture_op_info_legacy {
    uint16_t magic_number;
    uint16_t level;
    uint32_t type;
    uint32_t thread_id;
    uint32_t data_len;
    uint64_t timestamp;
    uint32_t model_id;
    uint32_t device_id;
    uint32_t stream_id;
    uint32_t task_id;
    uint32_t task_type;
    uint32_t block_dim;
    uint64_t op_name;
    uint64_t op_type;
    uint32_t op_flag;
    uint32_t tensor_num;
    mscodec_tensor tensors[4];
    uint8_t spare_248[8];
} mscodec_capture_op_info_legacy;
MSCODEC_HAS_SIZE(mscodec_capture_op_info_legacy, 256);
static inline void mscodec_init_capture_op_info_legacy(mscodec_capture_op_info_legacy *r) {
    memset(r, 0, sizeof *r); r->magic_number = 23130; r->level = 5000; r->type = 805;
    r->data_len = 48;
}

/* A stream of a captured graph is made (`capture_status` 0) or destroyed (1). */
MSCODEC_STRUCT mscodec_capture_stream_info {
    uint16_t magic_number;
    uint16_t level;
    uint32_t type;
    uint32_t thread_id;
    uint32_t data_len;
    uint64_t timestamp;
    uint16_t capture_status;
    uint16_t model_stream_id;
    uint16_t original_stream_id;
    uint16_t model_id;
    uint16_t device_id;
    uint8_t spare_34[30];
} mscodec_capture_stream_info;
MSCODEC_HAS_SIZE(mscodec_capture_stream_info, 64);
static inline void mscodec_init_capture_stream_info(mscodec_capture_stream_info *r) {
    memset(r, 0, sizeof *r); r->magic_number = 23130; r->level = 5000; r->type = 803;
    r->data_len = 10;
}

/* A repeat of `CaptureStreamInfo` with 32-bit ids. */
MSCODEC_STRUCT mscodec_capture_stream_info_v2 {
    uint16_t magic_number;
    uint16_t level;
    uint32_t type;
    uint32_t thread_id;
    uint32_t data_len;
    uint64_t timestamp;
    uint16_t device_id;
    uint8_t capture_status;
    uint8_t rsv;
    uint32_t stream_id;
    uint32_t original_stream_id;
    uint32_t model_id;
    uint8_t spare_40[24];
} mscodec_capture_stream_info_v2;
MSCODEC_HAS_SIZE(mscodec_capture_stream_info_v2, 64);
static inline void mscodec_init_capture_stream_info_v2(mscodec_capture_stream_info_v2 *r) {
    memset(r, 0, sizeof *r); r->magic_number = 23130; r->level = 5000; r->type = 809;
    r->data_len = 16;
}

/* A transfer or a reduction over some channels. */
MSCODEC_STRUCT mscodec_ccu_group_info {
    uint16_t magic_number;
    uint16_t level;
    uint32_t type;
    uint32_t thread_id;
    uint32_t data_len;
    uint64_t timestamp;
    uint8_t version;
    uint8_t spare_25[7];
    uint64_t item_id;
    uint64_t group_name;
    uint32_t rank_id;
    uint32_t rank_size;
    uint8_t work_flow_mode;
    uint8_t spare_57[1];
    uint16_t stream_id;
    uint32_t task_id;
    uint8_t die_id;
    uint8_t spare_65[1];
    uint16_t instr_id;
    uint8_t mission_id;
    uint8_t reduce_op_type;
    uint8_t input_data_type;
    uint8_t output_data_type;
    uint64_t data_size;
    uint16_t channel_ids[16];
    uint32_t remote_rank_ids[16];
    uint8_t spare_176[80];
} mscodec_ccu_group_info;
MSCODEC_HAS_SIZE(mscodec_ccu_group_info, 256);
static inline void mscodec_init_ccu_group_info(mscodec_ccu_group_info *r) {
    memset(r, 0, sizeof *r); r->magic_number = 23130; r->data_len = 152;
}

/* A task of the unit. */
MSCODEC_STRUCT mscodec_ccu_task_info {
    uint16_t magic_number;
    uint16_t level;
    uint32_t type;
    uint32_t thread_id;
    uint32_t data_len;
    uint64_t timestamp;
    uint8_t version;
    uint8_t work_flow_mode;
    uint8_t spare_26[6];
    uint64_t item_id;
    uint64_t group_name;
    uint32_t rank_id;
    uint32_t rank_size;
    uint16_t stream_id;
    uint8_t spare_58[2];
    uint32_t task_id;
    uint8_t die_id;
    uint8_t mission_id;
    uint16_t instr_id;
    uint8_t spare_68[188];
} mscodec_ccu_task_info;
MSCODEC_HAS_SIZE(mscodec_ccu_task_info, 256);
static inline void mscodec_init_ccu_task_info(mscodec_ccu_task_info *r) {
    memset(r, 0, sizeof *r); r->magic_number = 23130; r->data_len = 44;
}

/* A wait for signals on some channels. */
MSCODEC_STRUCT mscodec_ccu_wait_signal_info {
    uint16_t magic_number;
    uint16_t level;
    uint32_t type;
    uint32_t thread_id;
    uint32_t data_len;
    uint64_t timestamp;
    uint8_t version;
    uint8_t spare_25[7];
    uint64_t item_id;
    uint64_t group_name;
    uint32_t rank_id;
    uint32_t rank_size;
    uint8_t work_flow_mode;
    uint8_t spare_57[1];
    uint16_t stream_id;
    uint32_t task_id;
    uint8_t die_id;
    uint8_t spare_65[1];
    uint16_t instr_id;
    uint8_t mission_id;
    uint8_t spare_69[3];
    uint32_t cke_id;
    uint32_t mask;
    uint16_t channel_ids[16];
    uint32_t remote_rank_ids[16];
    uint8_t spare_176[80];
} mscodec_ccu_wait_signal_info;
MSCODEC_HAS_SIZE(mscodec_ccu_wait_signal_info, 256);
static inline void mscodec_init_ccu_wait_signal_info(mscodec_ccu_wait_signal_info *r) {
    memset(r, 0, sizeof *r); r->magic_number = 23130; r->data_len = 152;
}

/* A record with a payload of up to 40 bytes. Subclass it to declare one. */
MSCODEC_STRUCT mscodec_compact_info {
    uint16_t magic_number;
    uint16_t level;
    uint32_t type;
    uint32_t thread_id;
    uint32_t data_len;
    uint64_t timestamp;
    uint8_t data[40];
} mscodec_compact_info;
MSCODEC_HAS_SIZE(mscodec_compact_info, 64);
static inline void mscodec_init_compact_info(mscodec_compact_info *r) {
    memset(r, 0, sizeof *r); r->magic_number = 23130; r->data_len = 40;
}

/* Up to 55 FFTS+ contexts of an operator; at the communication level, a first and a last. */
MSCODEC_STRUCT mscodec_context_id_info {
    uint16_t magic_number;
    uint16_t level;
    uint32_t type;
    uint32_t thread_id;
    uint32_t data_len;
    uint64_t timestamp;
    uint64_t op_name;
    uint32_t ctx_id_num;
    uint32_t context_ids[55];
} mscodec_context_id_info;
MSCODEC_HAS_SIZE(mscodec_context_id_info, 256);
static inline void mscodec_init_context_id_info(mscodec_context_id_info *r) {
    memset(r, 0, sizeof *r); r->magic_number = 23130; r->level = 10000; r->type = 4;
    r->data_len = 232;
}

/* A copy was received (`state` 0), started (1) or ended (2). */
MSCODEC_STRUCT mscodec_copy_state {
    uint8_t mode;
    uint8_t tag;
    uint16_t size;
    uint8_t spare_4[4];
    uint64_t timestamp;
    uint16_t stream_id;
    uint16_t task_id;
    uint8_t state;
    uint8_t spare_21[19];
} mscodec_copy_state;
MSCODEC_HAS_SIZE(mscodec_copy_state, 40);
static inline void mscodec_init_copy_state(mscodec_copy_state *r) {
    memset(r, 0, sizeof *r); r->mode = 1; r->tag = 11; r->size = 40;
}

/* What a core counted since its last sample. `timestamp` is the device's monotonic time in ns. */
MSCODEC_STRUCT mscodec_core_sample {
    uint8_t mode;
    uint8_t spare_1[7];
    uint64_t counters[8];
    uint64_t total_cycles;
    uint64_t timestamp;
    uint8_t counters_used;
    uint8_t core_id;
    uint8_t spare_90[6];
} mscodec_core_sample;
MSCODEC_HAS_SIZE(mscodec_core_sample, 96);
static inline void mscodec_init_core_sample(mscodec_core_sample *r) {
    memset(r, 0, sizeof *r); r->mode = 1; r->counters_used = 8;
}

/* Reads (`event` 0) or writes of one DDR controller. A `master` of 0xFFFFFFFF means all. */
MSCODEC_STRUCT mscodec_ddr_sample {
    uint32_t timestamp;
    uint32_t count;
    uint32_t event;
    uint32_t controller;
    uint32_t master;
} mscodec_ddr_sample;
MSCODEC_HAS_SIZE(mscodec_ddr_sample, 20);
static inline void mscodec_init_ddr_sample(mscodec_ddr_sample *r) {
    memset(r, 0, sizeof *r); r->master = UINT32_C(0xffffffff);
}

MSCODEC_STRUCT mscodec_dim3 {
    uint16_t x;
    uint16_t y;
    uint16_t z;
} mscodec_dim3;
MSCODEC_HAS_SIZE(mscodec_dim3, 6);
static inline void mscodec_init_dim3(mscodec_dim3 *r) {
    memset(r, 0, sizeof *r);
}

/* One task of a collective on a DPU. Its level and type are not known. */
MSCODEC_STRUCT mscodec_dpu_hccl_track {
    uint16_t magic_number;
    uint16_t level;
    uint32_t type;
    uint32_t thread_id;
    uint32_t data_len;
    uint64_t timestamp;
    uint64_t item_id;
    uint64_t ccl_tag;
    uint64_t group_name;
    uint32_t local_rank;
    uint32_t remote_rank;
    uint32_t rank_size;
    uint32_t stage;
    uint64_t notify_id;
    uint64_t inner_timestamp;
    double duration_estimated;
    uint64_t src_addr;
    uint64_t dst_addr;
    uint64_t data_size;
    uint32_t task_id;
    uint32_t aicpu_task_id;
    uint16_t stream_id;
    uint16_t plane_id;
    uint16_t npu_dev_id;
    uint16_t dpu_dev_id;
    uint8_t op_type;
    uint8_t data_type;
    uint8_t link_type;
    uint8_t transport_type;
    uint8_t rdma_type;
    uint8_t role;
    uint8_t work_flow_mode;
    uint8_t reserves;
    uint8_t spare_136[120];
} mscodec_dpu_hccl_track;
MSCODEC_HAS_SIZE(mscodec_dpu_hccl_track, 256);
static inline void mscodec_init_dpu_hccl_track(mscodec_dpu_hccl_track *r) {
    memset(r, 0, sizeof *r); r->magic_number = 23130; r->data_len = 112;
}

/* A task on a DPU, from `start_time` to `timestamp`. */
MSCODEC_STRUCT mscodec_dpu_track {
    uint16_t magic_number;
    uint16_t level;
    uint32_t type;
    uint32_t thread_id;
    uint32_t data_len;
    uint64_t timestamp;
    uint16_t device_id;
    uint16_t stream_id;
    uint32_t task_id;
    uint32_t task_type;
    uint32_t res;
    uint64_t start_time;
    uint8_t spare_48[16];
} mscodec_dpu_track;
MSCODEC_HAS_SIZE(mscodec_dpu_track, 64);
static inline void mscodec_init_dpu_track(mscodec_dpu_track *r) {
    memset(r, 0, sizeof *r); r->magic_number = 23130; r->level = 5000; r->type = 806;
    r->data_len = 24;
}

/* One end of a span. Two Events that differ only in `timestamp` make a pair. */
MSCODEC_STRUCT mscodec_event {
    uint16_t magic_number;
    uint16_t level;
    uint32_t type;
    uint32_t thread_id;
    uint32_t request_id;
    uint64_t timestamp;
    uint64_t event_flag;
    uint64_t item_id;
} mscodec_event;
MSCODEC_HAS_SIZE(mscodec_event, 40);
static inline void mscodec_init_event(mscodec_event *r) {
    memset(r, 0, sizeof *r); r->magic_number = 23130; r->event_flag = UINT64_C(0xffffffffffffffff);
}

/* The name of a model loaded from an .exeom file. */
MSCODEC_STRUCT mscodec_exeom_load_info {
    uint16_t magic_number;
    uint16_t level;
    uint32_t type;
    uint32_t thread_id;
    uint32_t data_len;
    uint64_t timestamp;
    uint32_t model_id;
    uint32_t reserve;
    uint64_t model_name;
    uint8_t spare_40[216];
} mscodec_exeom_load_info;
MSCODEC_HAS_SIZE(mscodec_exeom_load_info, 256);
static inline void mscodec_init_exeom_load_info(mscodec_exeom_load_info *r) {
    memset(r, 0, sizeof *r); r->magic_number = 23130; r->level = 15000; r->type = 8;
    r->data_len = 16;
}

/* The hardware counters of a task, or of one of its blocks. */
MSCODEC_STRUCT mscodec_ffts_profile {
    uint16_t function:6;
    uint16_t counter:4;
    uint8_t :6;
    uint16_t magic_number;
    uint16_t stream_word;
    uint16_t task_word;
    uint8_t spare_8[8];
    uint8_t sub_task_type;
    uint8_t :2;
    uint8_t overflowed:1;
    uint8_t :5;
    uint16_t context_id;
    uint8_t core_kind:1;
    uint8_t core_id:7;
    uint8_t :5;
    uint8_t ffts_type:3;
    uint8_t spare_22[6];
    uint16_t sub_block_id;
    uint16_t block_id;
    uint64_t total_cycles;
    uint8_t spare_40[8];
    uint64_t counters[8];
    uint64_t begin_time;
    uint64_t end_time;
} mscodec_ffts_profile;
MSCODEC_HAS_SIZE(mscodec_ffts_profile, 128);
static inline void mscodec_init_ffts_profile(mscodec_ffts_profile *r) {
    memset(r, 0, sizeof *r); r->magic_number = 27603;
}

/* The frequency of the cores of one `die`, on chips 15 and 16. */
MSCODEC_STRUCT mscodec_frequency_sample {
    uint16_t function:6;
    uint16_t counter:4;
    uint16_t die:6;
    uint16_t magic_number;
    uint8_t spare_4[4];
    uint64_t timestamp;
    uint8_t spare_16[30];
    uint16_t mhz;
    uint8_t spare_48[16];
} mscodec_frequency_sample;
MSCODEC_HAS_SIZE(mscodec_frequency_sample, 64);
static inline void mscodec_init_frequency_sample(mscodec_frequency_sample *r) {
    memset(r, 0, sizeof *r); r->function = 29; r->magic_number = 27603;
}

/* A `WideStarsLog` of function 22 or 23, with its further fields. */
MSCODEC_STRUCT mscodec_fused_part_log {
    uint16_t function:6;
    uint16_t counter:4;
    uint16_t entry_type:6;
    uint16_t magic_number;
    uint32_t task_id;
    uint64_t timestamp;
    uint16_t kinds:5;
    uint16_t mission_id:4;
    uint8_t :7;
    uint16_t accelerator_id;
    uint8_t spare_20[12];
} mscodec_fused_part_log;
MSCODEC_HAS_SIZE(mscodec_fused_part_log, 32);
static inline void mscodec_init_fused_part_log(mscodec_fused_part_log *r) {
    memset(r, 0, sizeof *r); r->magic_number = 27603;
}

/* Up to eight operators that were fused into one. `split_fusion_ops` takes any number. */
MSCODEC_STRUCT mscodec_fusion_op_info {
    uint16_t magic_number;
    uint16_t level;
    uint32_t type;
    uint32_t thread_id;
    uint32_t data_len;
    uint64_t timestamp;
    uint64_t op_name;
    uint32_t fusion_op_num;
    uint64_t input_mem_size;
    uint64_t output_mem_size;
    uint64_t weight_mem_size;
    uint64_t workspace_mem_size;
    uint64_t total_mem_size;
    uint64_t fusion_op_ids[8];
    uint8_t spare_140[116];
} mscodec_fusion_op_info;
MSCODEC_HAS_SIZE(mscodec_fusion_op_info, 256);
static inline void mscodec_init_fusion_op_info(mscodec_fusion_op_info *r) {
    memset(r, 0, sizeof *r); r->magic_number = 23130; r->level = 10000; r->type = 2;
    r->data_len = 52;
}

/* A model's name. A `graph_id` of 2**32 - 1 is none. */
MSCODEC_STRUCT mscodec_graph_id_info {
    uint16_t magic_number;
    uint16_t level;
    uint32_t type;
    uint32_t thread_id;
    uint32_t data_len;
    uint64_t timestamp;
    uint64_t model_name;
    uint32_t graph_id;
    uint32_t model_id;
    uint8_t spare_40[216];
} mscodec_graph_id_info;
MSCODEC_HAS_SIZE(mscodec_graph_id_info, 256);
static inline void mscodec_init_graph_id_info(mscodec_graph_id_info *r) {
    memset(r, 0, sizeof *r); r->magic_number = 23130; r->level = 15000; r->data_len = 16;
}

/* Reads (`event` 0) or writes of one stack of HBM, of 32 bytes each. */
MSCODEC_STRUCT mscodec_hbm_sample {
    uint64_t timestamp;
    uint64_t count;
    uint32_t event;
    uint32_t stack;
} mscodec_hbm_sample;
MSCODEC_HAS_SIZE(mscodec_hbm_sample, 24);
static inline void mscodec_init_hbm_sample(mscodec_hbm_sample *r) {
    memset(r, 0, sizeof *r);
}

/* `HbmSample` where info.json has the version 2.0. */
MSCODEC_STRUCT mscodec_hbm_sample_v2 {
    uint8_t spare_0[8];
    uint32_t event;
    uint32_t stack;
    uint64_t count;
    uint64_t unix_ns;
} mscodec_hbm_sample_v2;
MSCODEC_HAS_SIZE(mscodec_hbm_sample_v2, 32);
static inline void mscodec_init_hbm_sample_v2(mscodec_hbm_sample_v2 *r) {
    memset(r, 0, sizeof *r);
}

/* One task of a collective. `item_id` is its name; `duration_estimated` is in microseconds. */
MSCODEC_STRUCT mscodec_hccl_info {
    uint16_t magic_number;
    uint16_t level;
    uint32_t type;
    uint32_t thread_id;
    uint32_t data_len;
    uint64_t timestamp;
    uint64_t item_id;
    uint64_t ccl_tag;
    uint64_t group_name;
    uint32_t local_rank;
    uint32_t remote_rank;
    uint32_t rank_size;
    uint32_t work_flow_mode;
    uint32_t plane_id;
    uint32_t ctx_id;
    uint64_t notify_id;
    uint32_t stage;
    uint32_t role;
    double duration_estimated;
    uint64_t src_addr;
    uint64_t dst_addr;
    uint64_t data_size;
    uint32_t op_type;
    uint32_t data_type;
    uint32_t link_type;
    uint32_t transport_type;
    uint32_t rdma_type;
    uint32_t reserve2;
    uint8_t spare_144[112];
} mscodec_hccl_info;
MSCODEC_HAS_SIZE(mscodec_hccl_info, 256);
static inline void mscodec_init_hccl_info(mscodec_hccl_info *r) {
    memset(r, 0, sizeof *r); r->magic_number = 23130; r->level = 5500; r->data_len = 120;
    r->role = UINT32_C(0xffffffff); r->op_type = UINT32_C(0xffffffff);
    r->data_type = UINT32_C(0xffffffff); r->link_type = UINT32_C(0xffffffff);
    r->transport_type = UINT32_C(0xffffffff); r->rdma_type = UINT32_C(0xffffffff);
}

/* A collective as a whole: `count` elements over the group `group_name`. */
MSCODEC_STRUCT mscodec_hccl_op_info {
    uint16_t magic_number;
    uint16_t level;
    uint32_t type;
    uint32_t thread_id;
    uint32_t data_len;
    uint64_t timestamp;
    uint8_t relay:1;
    uint8_t retry:1;
    uint8_t :6;
    uint8_t data_type;
    uint64_t alg_type;
    uint64_t count;
    uint64_t group_name;
    uint8_t spare_50[14];
} mscodec_hccl_op_info;
MSCODEC_HAS_SIZE(mscodec_hccl_op_info, 64);
static inline void mscodec_init_hccl_op_info(mscodec_hccl_op_info *r) {
    memset(r, 0, sizeof *r); r->magic_number = 23130; r->level = 10000; r->type = 10;
    r->data_len = 26;
}

/* `HcclOpInfo` of older releases: `alg_type` holds four `HcclAlgorithm` stages of 4 bits. */
MSCODEC_STRUCT mscodec_hccl_op_info_legacy {
    uint16_t magic_number;
    uint16_t level;
    uint32_t type;
    uint32_t thread_id;
    uint32_t data_len;
    uint64_t timestamp;
    uint8_t relay:1;
    uint8_t retry:1;
    uint8_t :6;
    uint8_t data_type;
    uint16_t alg_type;
    uint64_t count;
    uint64_t group_name;
    uint8_t spare_44[20];
} mscodec_hccl_op_info_legacy;
MSCODEC_HAS_SIZE(mscodec_hccl_op_info_legacy, 64);
static inline void mscodec_init_hccl_op_info_legacy(mscodec_hccl_op_info_legacy *r) {
    memset(r, 0, sizeof *r); r->magic_number = 23130; r->level = 10000; r->type = 10;
    r->data_len = 20;
}

/* A task begins (`kind` 0) or ends (1), on the chips before STARS. */
MSCODEC_STRUCT mscodec_hwts_log {
    uint8_t kind:3;
    uint8_t :1;
    uint8_t counter:4;
    uint8_t entry_type;
    uint16_t magic_number;
    uint8_t spare_4[2];
    uint16_t task_id;
    uint64_t timestamp;
    uint32_t stream_id:11;
    uint8_t :5;
    uint8_t spare_18[46];
} mscodec_hwts_log;
MSCODEC_HAS_SIZE(mscodec_hwts_log, 64);
static inline void mscodec_init_hwts_log(mscodec_hwts_log *r) {
    memset(r, 0, sizeof *r); r->magic_number = 27603;
}

/* The `ext_info` of a kernel's track. Its mix blocks are `num_blocks` times `ratio`. */
MSCODEC_STRUCT mscodec_kernel_info {
    uint16_t num_blocks;
    uint16_t args_size;
    uint8_t ratio:3;
    uint8_t sched_mode:2;
    uint8_t rsv:3;
    uint8_t reserved[11];
} mscodec_kernel_info;
MSCODEC_HAS_SIZE(mscodec_kernel_info, 16);
static inline void mscodec_init_kernel_info(mscodec_kernel_info *r) {
    memset(r, 0, sizeof *r);
}

/* The L2 cache's counters during one kernel. The ids are plain, and no words. */
MSCODEC_STRUCT mscodec_l2_cache_profile {
    uint16_t task_type;
    uint16_t stream_id;
    uint16_t task_id;
    uint8_t spare_6[2];
    uint64_t counters[8];
} mscodec_l2_cache_profile;
MSCODEC_HAS_SIZE(mscodec_l2_cache_profile, 72);
static inline void mscodec_init_l2_cache_profile(mscodec_l2_cache_profile *r) {
    memset(r, 0, sizeof *r);
}

/* One of the eight events of a last-level cache. */
MSCODEC_STRUCT mscodec_llc_sample {
    uint64_t timestamp;
    uint64_t count;
    uint32_t event;
    uint32_t cache;
} mscodec_llc_sample;
MSCODEC_HAS_SIZE(mscodec_llc_sample, 24);
static inline void mscodec_init_llc_sample(mscodec_llc_sample *r) {
    memset(r, 0, sizeof *r);
}

/* `LlcSample` where info.json has the version 2.0. */
MSCODEC_STRUCT mscodec_llc_sample_v2 {
    uint8_t spare_0[4];
    uint32_t count;
    uint32_t event;
    uint32_t cache;
    uint64_t unix_ns;
} mscodec_llc_sample_v2;
MSCODEC_HAS_SIZE(mscodec_llc_sample_v2, 24);
static inline void mscodec_init_llc_sample_v2(mscodec_llc_sample_v2 *r) {
    memset(r, 0, sizeof *r);
}

/* The physical streams behind one logical stream. */
MSCODEC_STRUCT mscodec_logic_stream_info {
    uint16_t magic_number;
    uint16_t level;
    uint32_t type;
    uint32_t thread_id;
    uint32_t data_len;
    uint64_t timestamp;
    uint32_t logic_stream_id;
    uint32_t physic_stream_num;
    uint32_t physic_stream_ids[56];
} mscodec_logic_stream_info;
MSCODEC_HAS_SIZE(mscodec_logic_stream_info, 256);
static inline void mscodec_init_logic_stream_info(mscodec_logic_stream_info *r) {
    memset(r, 0, sizeof *r); r->magic_number = 23130; r->level = 15000; r->type = 7;
    r->data_len = 232;
}

/* An allocation or a release. `memory_type` is 0 unknown, 1 host, 2 device or 3 managed. */
MSCODEC_STRUCT mscodec_mem_mng_info {
    uint16_t magic_number;
    uint16_t level;
    uint32_t type;
    uint32_t thread_id;
    uint32_t data_len;
    uint64_t timestamp;
    uint64_t address;
    uint64_t size;
    uint32_t memory_type;
    uint16_t mem_mng_type;
    uint16_t device_id;
    uint32_t stream_id;
    uint32_t rsv;
    uint8_t spare_56[8];
} mscodec_mem_mng_info;
MSCODEC_HAS_SIZE(mscodec_mem_mng_info, 64);
static inline void mscodec_init_mem_mng_info(mscodec_mem_mng_info *r) {
    memset(r, 0, sizeof *r); r->magic_number = 23130; r->level = 5000; r->type = 812;
    r->data_len = 32;
}

/* A copy, with its stream. The vendor's header calls this one MsprofMemcpyInfo. */
MSCODEC_STRUCT mscodec_memcpy_ext_info {
    uint16_t magic_number;
    uint16_t level;
    uint32_t type;
    uint32_t thread_id;
    uint32_t data_len;
    uint64_t timestamp;
    uint64_t bytes;
    uint16_t copy_kind;
    uint16_t device_id;
    uint32_t stream_id;
    uint8_t spare_40[24];
} mscodec_memcpy_ext_info;
MSCODEC_HAS_SIZE(mscodec_memcpy_ext_info, 64);
static inline void mscodec_init_memcpy_ext_info(mscodec_memcpy_ext_info *r) {
    memset(r, 0, sizeof *r); r->magic_number = 23130; r->level = 5000; r->type = 810;
    r->data_len = 16;
}

/* A copy of `data_size` bytes, made by tasks of at most `max_size` each. */
MSCODEC_STRUCT mscodec_memcpy_info {
    uint16_t magic_number;
    uint16_t level;
    uint32_t type;
    uint32_t thread_id;
    uint32_t data_len;
    uint64_t timestamp;
    uint64_t data_size;
    uint64_t max_size;
    uint16_t direction;
    uint8_t spare_42[22];
} mscodec_memcpy_info;
MSCODEC_HAS_SIZE(mscodec_memcpy_info, 64);
static inline void mscodec_init_memcpy_info(mscodec_memcpy_info *r) {
    memset(r, 0, sizeof *r); r->magic_number = 23130; r->level = 5000; r->type = 801;
    r->data_len = 24;
}

/* The analyser's idea of a `memory_application` payload. */
MSCODEC_STRUCT mscodec_memory_application_info {
    uint16_t magic_number;
    uint16_t level;
    uint32_t type;
    uint32_t thread_id;
    uint32_t data_len;
    uint64_t timestamp;
    uint64_t node_id;
    uint64_t ptr;
    uint64_t memory_size;
    uint64_t total_memory_size;
    uint64_t used_memory_size;
    uint8_t device_type;
    uint8_t device_id;
    uint8_t spare_66[190];
} mscodec_memory_application_info;
MSCODEC_HAS_SIZE(mscodec_memory_application_info, 256);
static inline void mscodec_init_memory_application_info(mscodec_memory_application_info *r) {
    memset(r, 0, sizeof *r); r->magic_number = 23130; r->data_len = 42;
}

/* An operator takes `size` bytes, or releases them if that is negative. */
MSCODEC_STRUCT mscodec_memory_info {
    uint16_t magic_number;
    uint16_t level;
    uint32_t type;
    uint32_t thread_id;
    uint32_t data_len;
    uint64_t timestamp;
    uint64_t addr;
    int64_t size;
    uint64_t node_id;
    uint64_t total_allocate_memory;
    uint64_t total_reserve_memory;
    uint32_t device_id;
    uint32_t device_type;
    uint8_t spare_72[184];
} mscodec_memory_info;
MSCODEC_HAS_SIZE(mscodec_memory_info, 256);
static inline void mscodec_init_memory_info(mscodec_memory_info *r) {
    memset(r, 0, sizeof *r); r->magic_number = 23130; r->level = 10000; r->type = 6;
    r->data_len = 48;
}

/* A fill of `bytes` bytes with `value`. */
MSCODEC_STRUCT mscodec_memset_info {
    uint16_t magic_number;
    uint16_t level;
    uint32_t type;
    uint32_t thread_id;
    uint32_t data_len;
    uint64_t timestamp;
    uint64_t bytes;
    int32_t value;
    uint32_t stream_id;
    uint16_t device_id;
    uint16_t rsv[3];
    uint8_t spare_48[16];
} mscodec_memset_info;
MSCODEC_HAS_SIZE(mscodec_memset_info, 64);
static inline void mscodec_init_memset_info(mscodec_memset_info *r) {
    memset(r, 0, sizeof *r); r->magic_number = 23130; r->level = 5000; r->type = 811;
    r->data_len = 24;
}

/* The `ext_info` of a MODEL_EXECUTE or MODEL_WAIT_COMPLETE track. */
MSCODEC_STRUCT mscodec_model_info {
    uint32_t model_id;
    uint8_t rsv[12];
} mscodec_model_info;
MSCODEC_HAS_SIZE(mscodec_model_info, 16);
static inline void mscodec_init_model_info(mscodec_model_info *r) {
    memset(r, 0, sizeof *r);
}

/* The threads that work for the thread `thread_id`. */
MSCODEC_STRUCT mscodec_multi_thread {
    uint16_t magic_number;
    uint16_t level;
    uint32_t type;
    uint32_t thread_id;
    uint32_t data_len;
    uint64_t timestamp;
    uint32_t thread_num;
    uint32_t thread_ids[25];
    uint8_t spare_128[128];
} mscodec_multi_thread;
MSCODEC_HAS_SIZE(mscodec_multi_thread, 256);
static inline void mscodec_init_multi_thread(mscodec_multi_thread *r) {
    memset(r, 0, sizeof *r); r->magic_number = 23130; r->level = 5500; r->type = 10;
    r->data_len = 104;
}

/* An operator's name, type and blocks. `op_flag` is set when it may use HF32. */
MSCODEC_STRUCT mscodec_node_basic_info {
    uint16_t magic_number;
    uint16_t level;
    uint32_t type;
    uint32_t thread_id;
    uint32_t data_len;
    uint64_t timestamp;
    uint64_t op_name;
    uint32_t task_type;
    uint64_t op_type;
    uint32_t block_dim;
    uint32_t op_flag;
    uint8_t spare_52[12];
} mscodec_node_basic_info;
MSCODEC_HAS_SIZE(mscodec_node_basic_info, 64);
static inline void mscodec_init_node_basic_info(mscodec_node_basic_info *r) {
    memset(r, 0, sizeof *r); r->magic_number = 23130; r->level = 10000;
}

/* The bytes in use by the profiled process (`event` 0) or on the whole device (1). */
MSCODEC_STRUCT mscodec_npu_mem_sample {
    uint32_t timestamp;
    uint32_t event;
    uint8_t spare_8[8];
    uint64_t ddr_bytes;
    uint64_t hbm_bytes;
} mscodec_npu_mem_sample;
MSCODEC_HAS_SIZE(mscodec_npu_mem_sample, 32);
static inline void mscodec_init_npu_mem_sample(mscodec_npu_mem_sample *r) {
    memset(r, 0, sizeof *r);
}

/* `NpuMemSample` where info.json has the version 2.0. Its `timestamp` does not wrap. */
MSCODEC_STRUCT mscodec_npu_mem_sample_v2 {
    uint8_t spare_0[4];
    uint32_t event;
    uint64_t timestamp;
    uint64_t ddr_bytes;
    uint64_t hbm_bytes;
} mscodec_npu_mem_sample_v2;
MSCODEC_HAS_SIZE(mscodec_npu_mem_sample_v2, 32);
static inline void mscodec_init_npu_mem_sample_v2(mscodec_npu_mem_sample_v2 *r) {
    memset(r, 0, sizeof *r);
}

/* What one part of CANN has reserved; unknown from 2**63 on. `timestamp` is a host tick. */
MSCODEC_STRUCT mscodec_npu_module_mem_sample {
    uint32_t module_id;
    uint8_t spare_4[4];
    uint64_t timestamp;
    uint64_t reserved_bytes;
} mscodec_npu_module_mem_sample;
MSCODEC_HAS_SIZE(mscodec_npu_module_mem_sample, 24);
static inline void mscodec_init_npu_module_mem_sample(mscodec_npu_module_mem_sample *r) {
    memset(r, 0, sizeof *r);
}

/* Two bandwidths inside the chip, as levels without a unit. */
MSCODEC_STRUCT mscodec_on_chip_sample {
    uint16_t function:6;
    uint16_t counter:4;
    uint16_t die:6;
    uint16_t magic_number;
    uint8_t spare_4[4];
    uint64_t timestamp;
    uint8_t spare_16[16];
    uint16_t l2_buffer_level:3;
    uint16_t mata_level:8;
    uint8_t :5;
    uint8_t spare_34[30];
} mscodec_on_chip_sample;
MSCODEC_HAS_SIZE(mscodec_on_chip_sample, 64);
static inline void mscodec_init_on_chip_sample(mscodec_on_chip_sample *r) {
    memset(r, 0, sizeof *r); r->function = 28; r->magic_number = 27603;
}

/* Bytes a microsecond for each kind of transfer, and latency in ns. */
MSCODEC_STRUCT mscodec_pcie_sample {
    uint64_t timestamp;
    uint8_t spare_8[4];
    uint32_t tx_posted_min;
    uint32_t tx_posted_max;
    uint32_t tx_posted_mean;
    uint32_t tx_non_posted_min;
    uint32_t tx_non_posted_max;
    uint32_t tx_non_posted_mean;
    uint32_t tx_completion_min;
    uint32_t tx_completion_max;
    uint32_t tx_completion_mean;
    uint32_t tx_latency_min;
    uint32_t tx_latency_max;
    uint32_t tx_latency_mean;
    uint32_t rx_posted_min;
    uint32_t rx_posted_max;
    uint32_t rx_posted_mean;
    uint32_t rx_non_posted_min;
    uint32_t rx_non_posted_max;
    uint32_t rx_non_posted_mean;
    uint32_t rx_completion_min;
    uint32_t rx_completion_max;
    uint32_t rx_completion_mean;
} mscodec_pcie_sample;
MSCODEC_HAS_SIZE(mscodec_pcie_sample, 96);
static inline void mscodec_init_pcie_sample(mscodec_pcie_sample *r) {
    memset(r, 0, sizeof *r);
}

/* From `timestamp` on, a frequency in MHz or a voltage has this `value`. */
MSCODEC_STRUCT mscodec_power_sample {
    uint64_t timestamp;
    uint32_t value;
    uint8_t spare_12[4];
} mscodec_power_sample;
MSCODEC_HAS_SIZE(mscodec_power_sample, 16);
static inline void mscodec_init_power_sample(mscodec_power_sample *r) {
    memset(r, 0, sizeof *r);
}

/* Changes of the core's frequency (`kind` 0), its voltage (1) or the bus's (2). */
MSCODEC_STRUCT mscodec_power_history {
    uint32_t count;
    uint32_t kind;
    mscodec_power_sample samples[55];
} mscodec_power_history;
MSCODEC_HAS_SIZE(mscodec_power_history, 888);
static inline void mscodec_init_power_history(mscodec_power_history *r) {
    memset(r, 0, sizeof *r);
}

/* The streams of a group whose communication the AI CPU expands. */
MSCODEC_STRUCT mscodec_profiling_device_comm_res_info {
    uint16_t magic_number;
    uint16_t level;
    uint32_t type;
    uint32_t thread_id;
    uint32_t data_len;
    uint64_t timestamp;
    uint64_t group_name;
    uint32_t rank_size;
    uint32_t rank_id;
    uint32_t usr_rank_id;
    uint32_t aicpu_kfc_stream_id;
    uint32_t comm_stream_size;
    uint32_t comm_stream_ids[8];
    uint32_t reserve;
    uint8_t spare_88[168];
} mscodec_profiling_device_comm_res_info;
MSCODEC_HAS_SIZE(mscodec_profiling_device_comm_res_info, 256);
static inline void mscodec_init_profiling_device_comm_res_info(mscodec_profiling_device_comm_res_info *r) {
    memset(r, 0, sizeof *r); r->magic_number = 23130; r->level = 10000; r->type = 12;
    r->data_len = 64;
}

/* A value for each entry of `qosEvents` in sample.json. */
MSCODEC_STRUCT mscodec_qos_sample {
    uint8_t spare_0[16];
    uint64_t timestamp;
    uint32_t values[10];
} mscodec_qos_sample;
MSCODEC_HAS_SIZE(mscodec_qos_sample, 64);
static inline void mscodec_init_qos_sample(mscodec_qos_sample *r) {
    memset(r, 0, sizeof *r);
}

/* One task put on a stream. The high half of `task_id` counts the wraps of the low half. */
MSCODEC_STRUCT mscodec_runtime_track {
    uint16_t magic_number;
    uint16_t level;
    uint32_t type;
    uint32_t thread_id;
    uint32_t data_len;
    uint64_t timestamp;
    uint16_t device_id;
    uint16_t stream_id;
    uint32_t task_id;
    uint64_t task_type;
    uint64_t kernel_name;
    uint8_t ext_info[16];
} mscodec_runtime_track;
MSCODEC_HAS_SIZE(mscodec_runtime_track, 64);
static inline void mscodec_init_runtime_track(mscodec_runtime_track *r) {
    memset(r, 0, sizeof *r); r->magic_number = 23130; r->level = 5000; r->type = 802;
    r->data_len = 24;
}

/* A repeat of some tracks with a 32-bit stream id. Counting both kinds counts those twice. */
MSCODEC_STRUCT mscodec_runtime_track_v2 {
    uint16_t magic_number;
    uint16_t level;
    uint32_t type;
    uint32_t thread_id;
    uint32_t data_len;
    uint64_t timestamp;
    uint16_t device_id;
    uint8_t rsv[2];
    uint32_t stream_id;
    uint32_t task_id;
    uint32_t task_type;
    uint64_t kernel_name;
    uint8_t ext_info[16];
} mscodec_runtime_track_v2;
MSCODEC_HAS_SIZE(mscodec_runtime_track_v2, 64);
static inline void mscodec_init_runtime_track_v2(mscodec_runtime_track_v2 *r) {
    memset(r, 0, sizeof *r); r->magic_number = 23130; r->level = 5000; r->type = 808;
    r->data_len = 40;
}

/* A record of 24 + `data_len` bytes. */
MSCODEC_STRUCT mscodec_shape_info {
    uint16_t magic_number;
    uint16_t level;
    uint32_t type;
    uint32_t thread_id;
    uint32_t data_len;
    uint64_t timestamp;
    uint8_t data[];
} mscodec_shape_info;
MSCODEC_HAS_SIZE(mscodec_shape_info, 24);
static inline void mscodec_init_shape_info(mscodec_shape_info *r) {
    memset(r, 0, sizeof *r); r->magic_number = 23130;
}

/* The `ext_info` of a KERNEL_SIMT track. */
MSCODEC_STRUCT mscodec_simt_kernel_info {
    mscodec_dim3 grid_dim;
    mscodec_dim3 block_dim;
    uint16_t args_size;
    uint8_t sched_mode:2;
    uint8_t rsv:6;
    uint8_t reserved;
} mscodec_simt_kernel_info;
MSCODEC_HAS_SIZE(mscodec_simt_kernel_info, 16);
static inline void mscodec_init_simt_kernel_info(mscodec_simt_kernel_info *r) {
    memset(r, 0, sizeof *r);
}

/* Counters during one kernel: of the L2 cache (`kind` 1), the TLB (2) or page faults (4). */
MSCODEC_STRUCT mscodec_soc_profile {
    uint8_t spare_0[6];
    uint16_t kind;
    uint8_t spare_8[2];
    uint16_t stream_id;
    uint32_t task_id;
    uint64_t counters[8];
} mscodec_soc_profile;
MSCODEC_HAS_SIZE(mscodec_soc_profile, 80);
static inline void mscodec_init_soc_profile(mscodec_soc_profile *r) {
    memset(r, 0, sizeof *r); r->kind = 1;
}

/* A sample with a `function` that has no class of its own. */
MSCODEC_STRUCT mscodec_soc_sample {
    uint16_t function:6;
    uint16_t counter:4;
    uint16_t die:6;
    uint16_t magic_number;
    uint8_t spare_4[4];
    uint64_t timestamp;
    uint8_t data[48];
} mscodec_soc_sample;
MSCODEC_HAS_SIZE(mscodec_soc_sample, 64);
static inline void mscodec_init_soc_sample(mscodec_soc_sample *r) {
    memset(r, 0, sizeof *r); r->magic_number = 27603;
}

/* A task or sub-task begins or ends. `counter` steps by 1, modulo 16, from log to log. */
MSCODEC_STRUCT mscodec_stars_log {
    uint16_t function:6;
    uint16_t counter:4;
    uint16_t entry_type:6;
    uint16_t magic_number;
    uint16_t stream_word;
    uint16_t task_word;
    uint64_t timestamp;
    uint8_t sub_task_type;
    uint8_t spare_17[1];
    uint16_t context_id;
    uint8_t spare_20[1];
    uint8_t :5;
    uint16_t ffts_type:3;
    uint16_t thread_id;
    uint8_t spare_24[40];
} mscodec_stars_log;
MSCODEC_HAS_SIZE(mscodec_stars_log, 64);
static inline void mscodec_init_stars_log(mscodec_stars_log *r) {
    memset(r, 0, sizeof *r); r->magic_number = 27603;
}

/* The memory of a static graph's operator, or with `op_name` 0 of the whole graph. */
MSCODEC_STRUCT mscodec_static_op_mem {
    uint16_t magic_number;
    uint16_t level;
    uint32_t type;
    uint32_t thread_id;
    uint32_t data_len;
    uint64_t timestamp;
    int64_t size;
    uint64_t op_name;
    uint64_t life_start;
    uint64_t life_end;
    uint64_t total_allocate_memory;
    uint64_t dyn_op_name;
    uint32_t graph_id;
    uint8_t spare_76[180];
} mscodec_static_op_mem;
MSCODEC_HAS_SIZE(mscodec_static_op_mem, 256);
static inline void mscodec_init_static_op_mem(mscodec_static_op_mem *r) {
    memset(r, 0, sizeof *r); r->magic_number = 23130; r->level = 10000; r->type = 11;
    r->data_len = 52;
}

/* A trace call has reached the device. `tag_id` says which point of step `index_id`. */
MSCODEC_STRUCT mscodec_step_mark {
    uint8_t mode;
    uint8_t tag;
    uint16_t size;
    uint8_t spare_4[4];
    uint64_t timestamp;
    uint64_t index_id;
    uint64_t model_id;
    uint16_t stream_id;
    uint16_t task_id;
    uint16_t tag_id;
    uint8_t spare_38[2];
} mscodec_step_mark;
MSCODEC_HAS_SIZE(mscodec_step_mark, 40);
static inline void mscodec_init_step_mark(mscodec_step_mark *r) {
    memset(r, 0, sizeof *r); r->mode = 1; r->tag = 10; r->size = 40;
}

/* How the device packs stream and task ids: see `stream_and_task`. */
MSCODEC_STRUCT mscodec_stream_expand_spec_info {
    uint16_t magic_number;
    uint16_t level;
    uint32_t type;
    uint32_t thread_id;
    uint32_t data_len;
    uint64_t timestamp;
    uint8_t expand_status;
    uint8_t reserve1;
    uint16_t reserve2;
    uint8_t spare_28[36];
} mscodec_stream_expand_spec_info;
MSCODEC_HAS_SIZE(mscodec_stream_expand_spec_info, 64);
static inline void mscodec_init_stream_expand_spec_info(mscodec_stream_expand_spec_info *r) {
    memset(r, 0, sizeof *r); r->magic_number = 23130; r->level = 5000; r->type = 804;
    r->data_len = 4;
}

/* A stream's queue is made (`stream_status` 0) or destroyed (1). */
MSCODEC_STRUCT mscodec_stream_sq_info {
    uint16_t magic_number;
    uint16_t level;
    uint32_t type;
    uint32_t thread_id;
    uint32_t data_len;
    uint64_t timestamp;
    uint16_t stream_status;
    uint8_t spare_26[2];
    uint32_t stream_id;
    uint16_t rtsq_id;
    uint16_t device_id;
    uint16_t ts_id;
    uint8_t spare_38[26];
} mscodec_stream_sq_info;
MSCODEC_HAS_SIZE(mscodec_stream_sq_info, 64);
static inline void mscodec_init_stream_sq_info(mscodec_stream_sq_info *r) {
    memset(r, 0, sizeof *r); r->magic_number = 23130; r->level = 5000; r->type = 807;
    r->data_len = 16;
}

/* A stream's task ids wrap; or, with `flip_num` and `task_id` 65535, it is destroyed. */
MSCODEC_STRUCT mscodec_task_flip {
    uint8_t mode;
    uint8_t tag;
    uint16_t size;
    uint8_t spare_4[4];
    uint64_t timestamp;
    uint16_t stream_id;
    uint16_t flip_num;
    uint16_t task_type;
    uint16_t task_id;
    uint8_t spare_24[16];
} mscodec_task_flip;
MSCODEC_HAS_SIZE(mscodec_task_flip, 40);
static inline void mscodec_init_task_flip(mscodec_task_flip *r) {
    memset(r, 0, sizeof *r); r->mode = 1; r->tag = 14; r->size = 40; r->task_type = 98;
}

/* A task was received (`state` 0), started (1) or ended (2). */
MSCODEC_STRUCT mscodec_task_state {
    uint8_t mode;
    uint8_t tag;
    uint16_t size;
    uint8_t spare_4[4];
    uint64_t timestamp;
    uint16_t stream_id;
    uint16_t task_id;
    uint16_t entry_type;
    uint8_t state;
    uint8_t spare_23[17];
} mscodec_task_state;
MSCODEC_HAS_SIZE(mscodec_task_state, 40);
static inline void mscodec_init_task_state(mscodec_task_state *r) {
    memset(r, 0, sizeof *r); r->mode = 1; r->tag = 12; r->size = 40;
}

/* Up to five tensors of an operator. `split_tensors` takes any number. */
MSCODEC_STRUCT mscodec_tensor_info {
    uint16_t magic_number;
    uint16_t level;
    uint32_t type;
    uint32_t thread_id;
    uint32_t data_len;
    uint64_t timestamp;
    uint64_t op_name;
    uint32_t tensor_num;
    mscodec_tensor tensors[5];
} mscodec_tensor_info;
MSCODEC_HAS_SIZE(mscodec_tensor_info, 256);
static inline void mscodec_init_tensor_info(mscodec_tensor_info *r) {
    memset(r, 0, sizeof *r); r->magic_number = 23130; r->level = 10000; r->type = 1;
    r->data_len = 12;
}

/* The argument of the trace call, which the device turns into a `StepMark`. */
MSCODEC_STRUCT mscodec_trace_user_data {
    uint64_t id;
    uint64_t model_id;
    uint16_t tag_id;
} mscodec_trace_user_data;
MSCODEC_HAS_SIZE(mscodec_trace_user_data, 18);
static inline void mscodec_init_trace_user_data(mscodec_trace_user_data *r) {
    memset(r, 0, sizeof *r);
}

/* A note with a tag that has no class of its own. */
MSCODEC_STRUCT mscodec_ts_track {
    uint8_t mode;
    uint8_t tag;
    uint16_t size;
    uint8_t spare_4[4];
    uint64_t timestamp;
    uint8_t data[24];
} mscodec_ts_track;
MSCODEC_HAS_SIZE(mscodec_ts_track, 40);
static inline void mscodec_init_ts_track(mscodec_ts_track *r) {
    memset(r, 0, sizeof *r); r->mode = 1; r->size = 40;
}

/* A marker or a range of msproftx (`info_type` 0) or mstx (1). */
MSCODEC_STRUCT mscodec_tx_info {
    uint16_t magic_number;
    uint16_t level;
    uint32_t type;
    uint32_t thread_id;
    uint32_t data_len;
    uint64_t timestamp;
    uint16_t info_type;
    uint16_t res0;
    uint32_t res1;
    uint16_t inner_magic_number;
    uint16_t data_tag;
    uint32_t process_id;
    uint32_t inner_thread_id;
    uint32_t category;
    uint32_t event_type;
    int32_t payload_type;
    uint64_t payload;
    uint64_t start_time;
    uint64_t end_time;
    uint64_t mark_id;
    uint64_t domain;
    int32_t message_type;
    char message[156];
} mscodec_tx_info;
MSCODEC_HAS_SIZE(mscodec_tx_info, 256);
static inline void mscodec_init_tx_info(mscodec_tx_info *r) {
    memset(r, 0, sizeof *r); r->magic_number = 23130; r->level = 20500; r->data_len = 232;
}

/* An operator of a captured graph, as a variable record. */
MSCODEC_STRUCT mscodec_variable_capture_op_info {
    uint16_t magic_number;
    uint16_t level;
    uint32_t type;
    uint32_t thread_id;
    uint32_t data_len;
    uint64_t timestamp;
    uint32_t model_id;
    uint32_t device_id;
    uint32_t stream_id;
    uint32_t task_id;
    uint32_t task_type;
    uint32_t block_dim;
    uint64_t op_name;
    uint64_t op_type;
    uint64_t attr_id;
    uint64_t reserve;
    uint32_t op_flag;
    uint32_t tensor_num;
    mscodec_tensor tensors[];
} mscodec_variable_capture_op_info;
MSCODEC_HAS_SIZE(mscodec_variable_capture_op_info, 88);
static inline void mscodec_init_variable_capture_op_info(mscodec_variable_capture_op_info *r) {
    memset(r, 0, sizeof *r); r->magic_number = 23130; r->level = 5000; r->type = 805;
    r->data_len = 64;
}

/* `VariableCaptureOpInfo` of CANN 8.5. */
MSCODEC_STRUCT mscodec_variable_capture_op_info_legacy {
    uint16_t magic_number;
    uint16_t level;
    uint32_t type;
    uint32_t thread_id;
    uint32_t data_len;
    uint64_t timestamp;
    uint32_t model_id;
    uint32_t device_id;
    uint32_t stream_id;
    uint32_t task_id;
    uint32_t task_type;
    uint32_t block_dim;
    uint64_t op_name;
    uint64_t op_type;
    uint32_t op_flag;
    uint32_t tensor_num;
    mscodec_tensor tensors[];
} mscodec_variable_capture_op_info_legacy;
MSCODEC_HAS_SIZE(mscodec_variable_capture_op_info_legacy, 72);
static inline void mscodec_init_variable_capture_op_info_legacy(mscodec_variable_capture_op_info_legacy *r) {
    memset(r, 0, sizeof *r); r->magic_number = 23130; r->level = 5000; r->type = 805;
    r->data_len = 48;
}

/* `BlockCount` on chips 15 and 16. */
MSCODEC_STRUCT mscodec_wide_block_count {
    uint8_t mode;
    uint8_t tag;
    uint16_t size;
    uint8_t spare_4[4];
    uint64_t timestamp;
    uint32_t task_id;
    uint32_t block_dim;
    uint8_t spare_24[16];
} mscodec_wide_block_count;
MSCODEC_HAS_SIZE(mscodec_wide_block_count, 40);
static inline void mscodec_init_wide_block_count(mscodec_wide_block_count *r) {
    memset(r, 0, sizeof *r); r->mode = 1; r->tag = 15; r->size = 40;
}

/* `CoreSample` on chips 15 and 16. `timestamp` is a device tick. */
MSCODEC_STRUCT mscodec_wide_core_sample {
    uint8_t mode;
    uint8_t spare_1[7];
    uint64_t counters[10];
    uint64_t total_cycles;
    uint64_t timestamp;
    uint8_t counters_used;
    uint8_t core_id;
    uint8_t spare_106[6];
} mscodec_wide_core_sample;
MSCODEC_HAS_SIZE(mscodec_wide_core_sample, 112);
static inline void mscodec_init_wide_core_sample(mscodec_wide_core_sample *r) {
    memset(r, 0, sizeof *r); r->mode = 1; r->counters_used = 10;
}

/* `FftsProfile` on chips 15 and 16: of a task's cores of one kind (42), or of a block (41). */
MSCODEC_STRUCT mscodec_wide_ffts_profile {
    uint16_t function:6;
    uint16_t counter:4;
    uint8_t :6;
    uint16_t magic_number;
    uint32_t task_id;
    uint64_t total_cycles;
    uint8_t spare_16[1];
    uint8_t is_main:1;
    uint8_t is_mix:1;
    uint8_t overflowed:1;
    uint8_t :5;
    uint8_t spare_18[2];
    uint8_t core_kind:1;
    uint8_t :7;
    uint8_t core_id;
    uint8_t spare_22[2];
    uint16_t sub_block_id;
    uint16_t block_id;
    uint8_t spare_28[4];
    uint64_t counters[10];
    uint64_t begin_time;
    uint64_t end_time;
} mscodec_wide_ffts_profile;
MSCODEC_HAS_SIZE(mscodec_wide_ffts_profile, 128);
static inline void mscodec_init_wide_ffts_profile(mscodec_wide_ffts_profile *r) {
    memset(r, 0, sizeof *r); r->magic_number = 27603;
}

/* `StarsLog` on chips 15 and 16: no stream, and a task id that is unique on the device. */
MSCODEC_STRUCT mscodec_wide_stars_log {
    uint16_t function:6;
    uint16_t counter:4;
    uint16_t entry_type:6;
    uint16_t magic_number;
    uint32_t task_id;
    uint64_t timestamp;
    uint8_t spare_16[16];
} mscodec_wide_stars_log;
MSCODEC_HAS_SIZE(mscodec_wide_stars_log, 32);
static inline void mscodec_init_wide_stars_log(mscodec_wide_stars_log *r) {
    memset(r, 0, sizeof *r); r->magic_number = 27603;
}

/* `StepMark` on chips 15 and 16. */
MSCODEC_STRUCT mscodec_wide_step_mark {
    uint8_t mode;
    uint8_t tag;
    uint16_t size;
    uint8_t spare_4[4];
    uint64_t timestamp;
    uint64_t index_id;
    uint64_t model_id;
    uint16_t tag_id;
    uint16_t stream_id;
    uint32_t task_id;
} mscodec_wide_step_mark;
MSCODEC_HAS_SIZE(mscodec_wide_step_mark, 40);
static inline void mscodec_init_wide_step_mark(mscodec_wide_step_mark *r) {
    memset(r, 0, sizeof *r); r->mode = 1; r->tag = 10; r->size = 40;
}

#endif
