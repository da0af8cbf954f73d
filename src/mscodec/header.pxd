# mscodec.h for Cython. `make header` writes this file; docs/c.md explains it.

from libc.stdint cimport int8_t, int16_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t


cdef extern from "mscodec.h" nogil:
    uint64_t mscodec_hash_name(const void* name, size_t size)
    uint64_t mscodec_hash_name_signed(const void* name, size_t size)

    enum mscodec_acl_class:
        MSCODEC_ACL_CLASS_ACL_OP, MSCODEC_ACL_CLASS_ACL_MODEL, MSCODEC_ACL_CLASS_ACL_RTS
        MSCODEC_ACL_CLASS_ACL_OTHERS, MSCODEC_ACL_CLASS_ACL_NN, MSCODEC_ACL_CLASS_ACL_ASCENDC
        MSCODEC_ACL_CLASS_HOST_HCCL, MSCODEC_ACL_CLASS_ACL_DVPP, MSCODEC_ACL_CLASS_ACL_GRAPH
        MSCODEC_ACL_CLASS_ACL_ATB

    enum mscodec_copy_direction:
        MSCODEC_COPY_DIRECTION_HOST_TO_HOST, MSCODEC_COPY_DIRECTION_HOST_TO_DEVICE
        MSCODEC_COPY_DIRECTION_DEVICE_TO_HOST, MSCODEC_COPY_DIRECTION_DEVICE_TO_DEVICE
        MSCODEC_COPY_DIRECTION_MANAGED_MEMORY, MSCODEC_COPY_DIRECTION_ADDR_DEVICE_TO_DEVICE
        MSCODEC_COPY_DIRECTION_HOST_TO_DEVICE_EX, MSCODEC_COPY_DIRECTION_DEVICE_TO_HOST_EX

    enum mscodec_data_type:
        MSCODEC_DATA_TYPE_FLOAT, MSCODEC_DATA_TYPE_FLOAT16, MSCODEC_DATA_TYPE_INT8
        MSCODEC_DATA_TYPE_INT32, MSCODEC_DATA_TYPE_UINT8, MSCODEC_DATA_TYPE_INT16
        MSCODEC_DATA_TYPE_UINT16, MSCODEC_DATA_TYPE_UINT32, MSCODEC_DATA_TYPE_INT64
        MSCODEC_DATA_TYPE_UINT64, MSCODEC_DATA_TYPE_DOUBLE, MSCODEC_DATA_TYPE_BOOL
        MSCODEC_DATA_TYPE_STRING, MSCODEC_DATA_TYPE_DUAL_SUB_INT8, MSCODEC_DATA_TYPE_DUAL_SUB_UINT8
        MSCODEC_DATA_TYPE_COMPLEX64, MSCODEC_DATA_TYPE_COMPLEX128, MSCODEC_DATA_TYPE_QINT8
        MSCODEC_DATA_TYPE_QINT16, MSCODEC_DATA_TYPE_QINT32, MSCODEC_DATA_TYPE_QUINT8
        MSCODEC_DATA_TYPE_QUINT16, MSCODEC_DATA_TYPE_RESOURCE, MSCODEC_DATA_TYPE_STRING_REF
        MSCODEC_DATA_TYPE_DUAL, MSCODEC_DATA_TYPE_DT_VARIANT, MSCODEC_DATA_TYPE_DT_BF16
        MSCODEC_DATA_TYPE_DT_UNDEFINED, MSCODEC_DATA_TYPE_DT_INT4, MSCODEC_DATA_TYPE_DT_UINT1
        MSCODEC_DATA_TYPE_DT_INT2, MSCODEC_DATA_TYPE_DT_UINT2, MSCODEC_DATA_TYPE_DT_COMPLEX32
        MSCODEC_DATA_TYPE_DT_HIFLOAT8, MSCODEC_DATA_TYPE_DT_FLOAT8_E5M2
        MSCODEC_DATA_TYPE_DT_FLOAT8_E4M3FN, MSCODEC_DATA_TYPE_DT_FLOAT8_E8M0
        MSCODEC_DATA_TYPE_DT_FLOAT6_E3M2, MSCODEC_DATA_TYPE_DT_FLOAT6_E2M3
        MSCODEC_DATA_TYPE_DT_FLOAT4_E2M1, MSCODEC_DATA_TYPE_DT_FLOAT4_E1M2
        MSCODEC_DATA_TYPE_DT_MAX, MSCODEC_DATA_TYPE_NUMBER_TYPE_BEGIN_, MSCODEC_DATA_TYPE_BOOL_
        MSCODEC_DATA_TYPE_INT_, MSCODEC_DATA_TYPE_INT8_, MSCODEC_DATA_TYPE_INT16_
        MSCODEC_DATA_TYPE_INT32_, MSCODEC_DATA_TYPE_INT64_, MSCODEC_DATA_TYPE_UINT_
        MSCODEC_DATA_TYPE_UINT8_, MSCODEC_DATA_TYPE_UINT16_, MSCODEC_DATA_TYPE_UINT32_
        MSCODEC_DATA_TYPE_UINT64_, MSCODEC_DATA_TYPE_FLOAT_, MSCODEC_DATA_TYPE_FLOAT16_
        MSCODEC_DATA_TYPE_FLOAT32_, MSCODEC_DATA_TYPE_FLOAT64_, MSCODEC_DATA_TYPE_COMPLEX_
        MSCODEC_DATA_TYPE_NUMBER_TYPE_END_, MSCODEC_DATA_TYPE_BF16
    const uint64_t MSCODEC_DATA_TYPE_UNDEFINED

    enum mscodec_entry_type:
        MSCODEC_ENTRY_TYPE_AI_CORE, MSCODEC_ENTRY_TYPE_AI_CPU, MSCODEC_ENTRY_TYPE_AIV_SQE
        MSCODEC_ENTRY_TYPE_PLACE_HOLDER_SQE, MSCODEC_ENTRY_TYPE_EVENT_RECORD_SQE
        MSCODEC_ENTRY_TYPE_EVENT_WAIT_SQE, MSCODEC_ENTRY_TYPE_NOTIFY_RECORD_SQE
        MSCODEC_ENTRY_TYPE_NOTIFY_WAIT_SQE, MSCODEC_ENTRY_TYPE_WRITE_VALUE_SQE
        MSCODEC_ENTRY_TYPE_VQ6_SQE, MSCODEC_ENTRY_TYPE_TOF_SQE, MSCODEC_ENTRY_TYPE_SDMA_SQE
        MSCODEC_ENTRY_TYPE_VPC_SQE, MSCODEC_ENTRY_TYPE_JPEGE_SQE, MSCODEC_ENTRY_TYPE_JPEGD_SQE
        MSCODEC_ENTRY_TYPE_DSA_SQE, MSCODEC_ENTRY_TYPE_ROCCE_SQE, MSCODEC_ENTRY_TYPE_PCIE_DMA_SQE
        MSCODEC_ENTRY_TYPE_HOST_CPU_SQE, MSCODEC_ENTRY_TYPE_CDQM_SQE, MSCODEC_ENTRY_TYPE_C_CORE_SQE

    enum mscodec_format:
        MSCODEC_FORMAT_NCHW, MSCODEC_FORMAT_NHWC, MSCODEC_FORMAT_ND, MSCODEC_FORMAT_NC1HWC0
        MSCODEC_FORMAT_FRACTAL_Z, MSCODEC_FORMAT_NC1C0HWPAD, MSCODEC_FORMAT_NHWC1C0
        MSCODEC_FORMAT_FSR_NCHW, MSCODEC_FORMAT_FRACTAL_DECONV, MSCODEC_FORMAT_C1HWNC0
        MSCODEC_FORMAT_FRACTAL_DECONV_TRANSPOSE, MSCODEC_FORMAT_FRACTAL_DECONV_SP_STRIDE_TRANS
        MSCODEC_FORMAT_NC1HWC0_C04, MSCODEC_FORMAT_FRACTAL_Z_C04, MSCODEC_FORMAT_CHWN
        MSCODEC_FORMAT_FRACTAL_DECONV_SP_STRIDE8_TRANS, MSCODEC_FORMAT_HWCN
        MSCODEC_FORMAT_NC1KHKWHWC0, MSCODEC_FORMAT_BN_WEIGHT, MSCODEC_FORMAT_FILTER_HWCK
        MSCODEC_FORMAT_HASHTABLE_LOOKUP_LOOKUPS, MSCODEC_FORMAT_HASHTABLE_LOOKUP_KEYS
        MSCODEC_FORMAT_HASHTABLE_LOOKUP_VALUE, MSCODEC_FORMAT_HASHTABLE_LOOKUP_OUTPUT
        MSCODEC_FORMAT_HASHTABLE_LOOKUP_HITS, MSCODEC_FORMAT_C1HWNCOC0, MSCODEC_FORMAT_MD
        MSCODEC_FORMAT_NDHWC, MSCODEC_FORMAT_FRACTAL_ZZ, MSCODEC_FORMAT_FRACTAL_NZ
        MSCODEC_FORMAT_NCDHW, MSCODEC_FORMAT_DHWCN, MSCODEC_FORMAT_NDC1HWC0
        MSCODEC_FORMAT_FRACTAL_Z_3D, MSCODEC_FORMAT_CN, MSCODEC_FORMAT_NC, MSCODEC_FORMAT_DHWNC
        MSCODEC_FORMAT_FRACTAL_Z_3D_TRANSPOSE, MSCODEC_FORMAT_FRACTAL_ZN_LSTM
        MSCODEC_FORMAT_FRACTAL_Z_G, MSCODEC_FORMAT_RESERVED, MSCODEC_FORMAT_ALL
        MSCODEC_FORMAT_NULL, MSCODEC_FORMAT_ND_RNN_BIAS, MSCODEC_FORMAT_FRACTAL_ZN_RNN
        MSCODEC_FORMAT_NYUV, MSCODEC_FORMAT_NYUV_A, MSCODEC_FORMAT_NCL
        MSCODEC_FORMAT_FRACTAL_Z_WINO, MSCODEC_FORMAT_C1HWC0, MSCODEC_FORMAT_FRACTAL_NZ_C0_16
        MSCODEC_FORMAT_FRACTAL_NZ_C0_32, MSCODEC_FORMAT_FRACTAL_NZ_C0_2
        MSCODEC_FORMAT_FRACTAL_NZ_C0_4, MSCODEC_FORMAT_FRACTAL_NZ_C0_8, MSCODEC_FORMAT_END
        MSCODEC_FORMAT_UNKNOWN_, MSCODEC_FORMAT_DEFAULT_, MSCODEC_FORMAT_NC1KHKWHWC0_
        MSCODEC_FORMAT_ND_, MSCODEC_FORMAT_NCHW_, MSCODEC_FORMAT_NHWC_, MSCODEC_FORMAT_HWCN_
        MSCODEC_FORMAT_NC1HWC0_, MSCODEC_FORMAT_FRAC_Z_, MSCODEC_FORMAT_C1HWNCOC0_
        MSCODEC_FORMAT_FRAC_NZ_, MSCODEC_FORMAT_NC1HWC0_C04_, MSCODEC_FORMAT_FRACTAL_Z_C04_
        MSCODEC_FORMAT_NDHWC_, MSCODEC_FORMAT_FRACTAL_ZN_LSTM_, MSCODEC_FORMAT_FRACTAL_ZN_RNN_
        MSCODEC_FORMAT_ND_RNN_BIAS_, MSCODEC_FORMAT_NDC1HWC0_, MSCODEC_FORMAT_NCDHW_
        MSCODEC_FORMAT_FRACTAL_Z_3D_, MSCODEC_FORMAT_DHWNC_, MSCODEC_FORMAT_DHWCN_
        MSCODEC_FORMAT_MAX
    const uint64_t MSCODEC_FORMAT_UNDEFINED

    enum mscodec_hccl_algorithm:
        MSCODEC_HCCL_ALGORITHM_NONE, MSCODEC_HCCL_ALGORITHM_MESH, MSCODEC_HCCL_ALGORITHM_RING
        MSCODEC_HCCL_ALGORITHM_NB, MSCODEC_HCCL_ALGORITHM_HD, MSCODEC_HCCL_ALGORITHM_NHR
        MSCODEC_HCCL_ALGORITHM_PIPELINE, MSCODEC_HCCL_ALGORITHM_PAIRWISE
        MSCODEC_HCCL_ALGORITHM_STAR

    enum mscodec_hccl_data_type:
        MSCODEC_HCCL_DATA_TYPE_INT8, MSCODEC_HCCL_DATA_TYPE_INT16, MSCODEC_HCCL_DATA_TYPE_INT32
        MSCODEC_HCCL_DATA_TYPE_FP16, MSCODEC_HCCL_DATA_TYPE_FP32, MSCODEC_HCCL_DATA_TYPE_INT64
        MSCODEC_HCCL_DATA_TYPE_UINT64, MSCODEC_HCCL_DATA_TYPE_UINT8, MSCODEC_HCCL_DATA_TYPE_UINT16
        MSCODEC_HCCL_DATA_TYPE_UINT32, MSCODEC_HCCL_DATA_TYPE_FP64, MSCODEC_HCCL_DATA_TYPE_BFP16
        MSCODEC_HCCL_DATA_TYPE_INT128, MSCODEC_HCCL_DATA_TYPE_HIF8, MSCODEC_HCCL_DATA_TYPE_FP8E4M3
        MSCODEC_HCCL_DATA_TYPE_FP8E5M2, MSCODEC_HCCL_DATA_TYPE_FP8E8M0
        MSCODEC_HCCL_DATA_TYPE_RESERVED
    const uint64_t MSCODEC_HCCL_DATA_TYPE_INVALID_TYPE

    enum mscodec_hccl_role:
        MSCODEC_HCCL_ROLE_DST, MSCODEC_HCCL_ROLE_SRC, MSCODEC_HCCL_ROLE_RESERVED
    const uint64_t MSCODEC_HCCL_ROLE_INVALID_TYPE

    enum mscodec_hwts_entry_type:
        MSCODEC_HWTS_ENTRY_TYPE_AI_CORE, MSCODEC_HWTS_ENTRY_TYPE_AI_CPU
        MSCODEC_HWTS_ENTRY_TYPE_AIV_SQE, MSCODEC_HWTS_ENTRY_TYPE_PLACE_HOLDER_SQE
        MSCODEC_HWTS_ENTRY_TYPE_EVENT_RECORD_SQE, MSCODEC_HWTS_ENTRY_TYPE_EVENT_WAIT_SQE
        MSCODEC_HWTS_ENTRY_TYPE_NOTIFY_RECORD_SQE, MSCODEC_HWTS_ENTRY_TYPE_NOTIFY_WAIT_SQE
        MSCODEC_HWTS_ENTRY_TYPE_WRITE_VALUE_SQE, MSCODEC_HWTS_ENTRY_TYPE_SDMA_SQE
        MSCODEC_HWTS_ENTRY_TYPE_MAX_SQE

    enum mscodec_level:
        MSCODEC_LEVEL_PYTORCH, MSCODEC_LEVEL_PTA, MSCODEC_LEVEL_MSPROFTX, MSCODEC_LEVEL_ACL
        MSCODEC_LEVEL_MODEL, MSCODEC_LEVEL_NODE, MSCODEC_LEVEL_AICPU, MSCODEC_LEVEL_COMMUNICATION
        MSCODEC_LEVEL_RUNTIME, MSCODEC_LEVEL_PROFILER, MSCODEC_LEVEL_DPU, MSCODEC_LEVEL_AI_CORE

    enum mscodec_link_type:
        MSCODEC_LINK_TYPE_ON_CHIP, MSCODEC_LINK_TYPE_HCCS, MSCODEC_LINK_TYPE_PCIE
        MSCODEC_LINK_TYPE_ROCE, MSCODEC_LINK_TYPE_SIO, MSCODEC_LINK_TYPE_HCCS_SW
        MSCODEC_LINK_TYPE_STANDARD_ROCE, MSCODEC_LINK_TYPE_UB, MSCODEC_LINK_TYPE_UBOE
        MSCODEC_LINK_TYPE_RESERVED
    const uint64_t MSCODEC_LINK_TYPE_INVALID_TYPE

    enum mscodec_rdma_type:
        MSCODEC_RDMA_TYPE_RDMA_SEND_NOTIFY, MSCODEC_RDMA_TYPE_RDMA_SEND_PAYLOAD
        MSCODEC_RDMA_TYPE_RESERVED
    const uint64_t MSCODEC_RDMA_TYPE_INVALID_TYPE

    enum mscodec_reduce_op:
        MSCODEC_REDUCE_OP_SUM, MSCODEC_REDUCE_OP_MUL, MSCODEC_REDUCE_OP_MAX, MSCODEC_REDUCE_OP_MIN
        MSCODEC_REDUCE_OP_RESERVED
    const uint64_t MSCODEC_REDUCE_OP_INVALID_TYPE

    enum mscodec_runtime_task_type:
        MSCODEC_RUNTIME_TASK_TYPE_KERNEL_AICORE, MSCODEC_RUNTIME_TASK_TYPE_KERNEL_AICPU
        MSCODEC_RUNTIME_TASK_TYPE_EVENT_RECORD, MSCODEC_RUNTIME_TASK_TYPE_EVENT_WAIT
        MSCODEC_RUNTIME_TASK_TYPE_MEMCPY_ASYNC, MSCODEC_RUNTIME_TASK_TYPE_MAINTENANCE
        MSCODEC_RUNTIME_TASK_TYPE_CREATE_STREAM, MSCODEC_RUNTIME_TASK_TYPE_MODEL_MAINTAINCE
        MSCODEC_RUNTIME_TASK_TYPE_MODEL_EXECUTE, MSCODEC_RUNTIME_TASK_TYPE_NOTIFY_WAIT
        MSCODEC_RUNTIME_TASK_TYPE_NOTIFY_RECORD, MSCODEC_RUNTIME_TASK_TYPE_RDMA_SEND
        MSCODEC_RUNTIME_TASK_TYPE_STREAM_SWITCH, MSCODEC_RUNTIME_TASK_TYPE_STREAM_ACTIVE
        MSCODEC_RUNTIME_TASK_TYPE_LABEL_SET, MSCODEC_RUNTIME_TASK_TYPE_PROFILER_TRACE
        MSCODEC_RUNTIME_TASK_TYPE_EVENT_RESET, MSCODEC_RUNTIME_TASK_TYPE_RDMA_DB_SEND
        MSCODEC_RUNTIME_TASK_TYPE_PROFILER_TRACE_EX, MSCODEC_RUNTIME_TASK_TYPE_CCU_LAUNCH
        MSCODEC_RUNTIME_TASK_TYPE_MEMSET_ASYNC, MSCODEC_RUNTIME_TASK_TYPE_STARS_COMMON
        MSCODEC_RUNTIME_TASK_TYPE_FFTS_PLUS, MSCODEC_RUNTIME_TASK_TYPE_WRITE_VALUE_TASK
        MSCODEC_RUNTIME_TASK_TYPE_PROFILING_ENABLE, MSCODEC_RUNTIME_TASK_TYPE_PROFILING_DISABLE
        MSCODEC_RUNTIME_TASK_TYPE_KERNEL_AIVEC, MSCODEC_RUNTIME_TASK_TYPE_MODEL_END_GRAPH
        MSCODEC_RUNTIME_TASK_TYPE_DEVICE_RINGBUFFER_CONTROL
        MSCODEC_RUNTIME_TASK_TYPE_REDUCE_ASYNC_V2, MSCODEC_RUNTIME_TASK_TYPE_FLIP_TASK
        MSCODEC_RUNTIME_TASK_TYPE_NOP, MSCODEC_RUNTIME_TASK_TYPE_KERNEL_FUSION
        MSCODEC_RUNTIME_TASK_TYPE_KERNEL_MIX_AIC, MSCODEC_RUNTIME_TASK_TYPE_KERNEL_MIX_AIV
        MSCODEC_RUNTIME_TASK_TYPE_KERNEL_SIMT, MSCODEC_RUNTIME_TASK_TYPE_MODEL_WAIT_COMPLETE

    enum mscodec_stars_function:
        MSCODEC_STARS_FUNCTION_TASK_BEGIN, MSCODEC_STARS_FUNCTION_TASK_END
        MSCODEC_STARS_FUNCTION_FUSED_PART_BEGIN, MSCODEC_STARS_FUNCTION_FUSED_PART_END
        MSCODEC_STARS_FUNCTION_SUB_TASK_BEGIN, MSCODEC_STARS_FUNCTION_SUB_TASK_END
        MSCODEC_STARS_FUNCTION_BLOCK_BEGIN, MSCODEC_STARS_FUNCTION_BLOCK_END
        MSCODEC_STARS_FUNCTION_TASK_COUNTERS, MSCODEC_STARS_FUNCTION_BLOCK_COUNTERS
        MSCODEC_STARS_FUNCTION_WIDE_TASK_COUNTERS

    enum mscodec_sub_task_type:
        MSCODEC_SUB_TASK_TYPE_AIC, MSCODEC_SUB_TASK_TYPE_AIV, MSCODEC_SUB_TASK_TYPE_NOTIFY_WAIT
        MSCODEC_SUB_TASK_TYPE_NOTIFY_RECORD, MSCODEC_SUB_TASK_TYPE_WRITE_VALUE
        MSCODEC_SUB_TASK_TYPE_MIX_AIC, MSCODEC_SUB_TASK_TYPE_MIX_AIV, MSCODEC_SUB_TASK_TYPE_SDMA
        MSCODEC_SUB_TASK_TYPE_DATA_CONTEXT, MSCODEC_SUB_TASK_TYPE_INVALIDATE_DATA_CONTEXT
        MSCODEC_SUB_TASK_TYPE_WRITEBACK_DATA_CONTEXT, MSCODEC_SUB_TASK_TYPE_AI_CPU
        MSCODEC_SUB_TASK_TYPE_LOAD_CONTEXT, MSCODEC_SUB_TASK_TYPE_DSA

    enum mscodec_task_type:
        MSCODEC_TASK_TYPE_AI_CORE, MSCODEC_TASK_TYPE_AI_CPU, MSCODEC_TASK_TYPE_AI_VECTOR_CORE
        MSCODEC_TASK_TYPE_WRITE_BACK, MSCODEC_TASK_TYPE_MIX_AIC, MSCODEC_TASK_TYPE_MIX_AIV
        MSCODEC_TASK_TYPE_FFTS_PLUS, MSCODEC_TASK_TYPE_DSA_SQE, MSCODEC_TASK_TYPE_DVPP
        MSCODEC_TASK_TYPE_COMMUNICATION, MSCODEC_TASK_TYPE_FUSION, MSCODEC_TASK_TYPE_INVALID
        MSCODEC_TASK_TYPE_HCCL_AI_CPU, MSCODEC_TASK_TYPE_AIV, MSCODEC_TASK_TYPE_DSA
        MSCODEC_TASK_TYPE_HCCL

    enum mscodec_tensor_type:
        MSCODEC_TENSOR_TYPE_INPUT, MSCODEC_TENSOR_TYPE_OUTPUT

    enum mscodec_transport_type:
        MSCODEC_TRANSPORT_TYPE_SDMA, MSCODEC_TRANSPORT_TYPE_RDMA, MSCODEC_TRANSPORT_TYPE_LOCAL
        MSCODEC_TRANSPORT_TYPE_UB, MSCODEC_TRANSPORT_TYPE_ROCE, MSCODEC_TRANSPORT_TYPE_RESERVED
    const uint64_t MSCODEC_TRANSPORT_TYPE_INVALID_TYPE

    enum mscodec_wide_entry_type:
        MSCODEC_WIDE_ENTRY_TYPE_AI_CORE, MSCODEC_WIDE_ENTRY_TYPE_AIV_SQE
        MSCODEC_WIDE_ENTRY_TYPE_FUSION, MSCODEC_WIDE_ENTRY_TYPE_PLACE_HOLDER_SQE
        MSCODEC_WIDE_ENTRY_TYPE_AICPU_H, MSCODEC_WIDE_ENTRY_TYPE_AICPU_D
        MSCODEC_WIDE_ENTRY_TYPE_NOTIFY_RECORD_SQE, MSCODEC_WIDE_ENTRY_TYPE_NOTIFY_WAIT_SQE
        MSCODEC_WIDE_ENTRY_TYPE_WRITE_VALUE_SQE, MSCODEC_WIDE_ENTRY_TYPE_UBDMA
        MSCODEC_WIDE_ENTRY_TYPE_ASYNCDMA, MSCODEC_WIDE_ENTRY_TYPE_SDMA_SQE
        MSCODEC_WIDE_ENTRY_TYPE_VPC_SQE, MSCODEC_WIDE_ENTRY_TYPE_JPEGE_SQE
        MSCODEC_WIDE_ENTRY_TYPE_JPEGD_SQE, MSCODEC_WIDE_ENTRY_TYPE_CMO_SQE
        MSCODEC_WIDE_ENTRY_TYPE_CCU_SQE, MSCODEC_WIDE_ENTRY_TYPE_CONDITION_SQE
        MSCODEC_WIDE_ENTRY_TYPE_END_SQE

    enum mscodec_result_code:
        MSCODEC_RESULT_CODE_REFUSED, MSCODEC_RESULT_CODE_OK, MSCODEC_RESULT_CODE_NO_MEMORY
        MSCODEC_RESULT_CODE_GET_ENV, MSCODEC_RESULT_CODE_CONFIG_INVALID
        MSCODEC_RESULT_CODE_ACL_JSON_OFF, MSCODEC_RESULT_CODE_ERROR
        MSCODEC_RESULT_CODE_UNINITIALIZED

    enum mscodec_switch:
        MSCODEC_SWITCH_TASK_TIME_L1, MSCODEC_SWITCH_TASK_TIME, MSCODEC_SWITCH_MODEL_EXECUTE
    const uint64_t MSCODEC_SWITCH_OP_DETAIL
    const uint64_t MSCODEC_SWITCH_MODEL_LOAD
    const uint64_t MSCODEC_SWITCH_ALL

    ctypedef packed struct mscodec_tensor:
        uint32_t tensor_type
        uint32_t format
        uint32_t data_type
        uint32_t shape[8]

    ctypedef packed struct mscodec_accelerator_sample:
        uint16_t function
        uint16_t counter
        uint16_t die
        uint16_t magic_number
        uint64_t timestamp
        uint16_t accelerator
        uint64_t write_bandwidth_level
        uint64_t read_bandwidth_level
        uint64_t writes_outstanding_level
        uint64_t reads_outstanding_level
    void mscodec_init_accelerator_sample(mscodec_accelerator_sample*)

    ctypedef packed struct mscodec_additional_info:
        uint16_t magic_number
        uint16_t level
        uint32_t type
        uint32_t thread_id
        uint32_t data_len
        uint64_t timestamp
        uint8_t data[232]
    void mscodec_init_additional_info(mscodec_additional_info*)

    ctypedef packed struct mscodec_ai_core_profile:
        uint8_t counter
        uint16_t magic_number
        uint16_t task_id
        uint64_t total_cycles
        uint64_t counters[8]
        uint32_t stream_id
    void mscodec_init_ai_core_profile(mscodec_ai_core_profile*)

    ctypedef packed struct mscodec_aic_timestamp:
        uint64_t syscyc
        uint32_t block_id
        uint32_t desc_id
        uint64_t cur_pc
    void mscodec_init_aic_timestamp(mscodec_aic_timestamp*)

    ctypedef packed struct mscodec_aic_timestamp_info:
        uint16_t magic_number
        uint16_t level
        uint32_t type
        uint32_t thread_id
        uint32_t data_len
        uint64_t timestamp
        mscodec_aic_timestamp entries[9]
    void mscodec_init_aic_timestamp_info(mscodec_aic_timestamp_info*)

    ctypedef packed struct mscodec_aicpu_compute_turn:
        uint16_t magic_number
        uint16_t level
        uint32_t type
        uint32_t thread_id
        uint32_t data_len
        uint64_t timestamp
        uint64_t wait_time
        uint64_t start_time
        uint64_t end_time
        uint64_t data_size
        uint32_t device_id
        uint16_t stream_word
        uint16_t task_word
        uint8_t version
        uint8_t turns
        uint8_t turn
    void mscodec_init_aicpu_compute_turn(mscodec_aicpu_compute_turn*)

    ctypedef packed struct mscodec_aicpu_flip:
        uint16_t magic_number
        uint16_t level
        uint32_t type
        uint32_t thread_id
        uint32_t data_len
        uint64_t timestamp
        uint16_t stream_word
        uint16_t task_word
        uint32_t flip_num
    void mscodec_init_aicpu_flip(mscodec_aicpu_flip*)

    ctypedef packed struct mscodec_aicpu_info:
        uint16_t magic_number
        uint16_t level
        uint32_t type
        uint32_t thread_id
        uint32_t data_len
        uint64_t timestamp
        uint8_t data[232]
    void mscodec_init_aicpu_info(mscodec_aicpu_info*)

    ctypedef packed struct mscodec_aicpu_op_boundary:
        uint16_t magic_number
        uint16_t level
        uint32_t type
        uint32_t thread_id
        uint32_t data_len
        uint64_t timestamp
        uint16_t kernel_stream_word
        uint16_t kernel_task_word
        uint16_t stream_word
        uint16_t task_word
        uint16_t which
    void mscodec_init_aicpu_op_boundary(mscodec_aicpu_op_boundary*)

    ctypedef packed struct mscodec_aicpu_op_info:
        uint16_t magic_number
        uint16_t level
        uint32_t type
        uint32_t thread_id
        uint32_t data_len
        uint64_t timestamp
        uint8_t relay
        uint8_t retry
        uint8_t data_type
        uint64_t alg_type
        uint64_t count
        uint64_t group_name
        uint32_t rank_size
        uint16_t stream_word
        uint32_t task_word
    void mscodec_init_aicpu_op_info(mscodec_aicpu_op_info*)

    ctypedef packed struct mscodec_aicpu_operator_time:
        uint16_t magic_number
        uint16_t level
        uint32_t type
        uint32_t thread_id
        uint32_t data_len
        uint64_t timestamp
        uint16_t stream_word
        uint16_t task_word
        uint64_t start_time
        uint64_t compute_start_us
        uint64_t copy_start_us
        uint64_t copy_end_us
        uint64_t end_time
        uint64_t submit_time
        uint64_t done_time
        uint32_t dispatch_us
    void mscodec_init_aicpu_operator_time(mscodec_aicpu_operator_time*)

    ctypedef packed struct mscodec_aicpu_server_turn:
        uint16_t magic_number
        uint16_t level
        uint32_t type
        uint32_t thread_id
        uint32_t data_len
        uint64_t timestamp
        uint64_t server_start_time
        uint64_t wait_time
        uint64_t orchestration_time
        uint64_t launch_time
        uint64_t launch_done_time
        uint64_t execution_done_time
        uint64_t server_end_time
        uint64_t data_size
        uint32_t device_id
        uint16_t stream_word
        uint16_t task_word
        uint8_t version
        uint8_t turns
        uint8_t turn
    void mscodec_init_aicpu_server_turn(mscodec_aicpu_server_turn*)

    ctypedef packed struct mscodec_aicpu_task:
        uint64_t item_id
        uint64_t ccl_tag
        uint64_t group_name
        uint32_t local_rank
        uint32_t remote_rank
        uint32_t rank_size
        uint32_t stage
        uint64_t notify_id
        uint64_t timestamp
        double duration_estimated
        uint64_t src_addr
        uint64_t dst_addr
        uint64_t data_size
        uint32_t task_word
        uint16_t stream_word
        uint16_t plane_id
        uint8_t op_type
        uint8_t data_type
        uint8_t link_type
        uint8_t transport_type
        uint8_t rdma_type
        uint8_t role
        uint8_t work_flow_mode
    void mscodec_init_aicpu_task(mscodec_aicpu_task*)

    ctypedef packed struct mscodec_aicpu_task_info:
        uint16_t magic_number
        uint16_t level
        uint32_t type
        uint32_t thread_id
        uint32_t data_len
        uint64_t timestamp
        mscodec_aicpu_task tasks[2]
    void mscodec_init_aicpu_task_info(mscodec_aicpu_task_info*)

    ctypedef packed struct mscodec_api:
        uint16_t magic_number
        uint16_t level
        uint32_t type
        uint32_t thread_id
        uint32_t reserve
        uint64_t begin_time
        uint64_t end_time
        uint64_t item_id
    void mscodec_init_api(mscodec_api*)

    ctypedef packed struct mscodec_attr_info:
        uint16_t magic_number
        uint16_t level
        uint32_t type
        uint32_t thread_id
        uint32_t data_len
        uint64_t timestamp
        uint64_t op_name
        uint32_t attr_type
        uint64_t hash_id
    void mscodec_init_attr_info(mscodec_attr_info*)

    ctypedef packed struct mscodec_block_count:
        uint8_t mode
        uint8_t tag
        uint16_t size
        uint64_t timestamp
        uint16_t stream_id
        uint16_t task_id
        uint32_t block_dim
    void mscodec_init_block_count(mscodec_block_count*)

    ctypedef packed struct mscodec_block_log:
        uint16_t function
        uint16_t counter
        uint16_t entry_type
        uint16_t magic_number
        uint32_t task_id
        uint64_t timestamp
        uint8_t core_kind
        uint8_t core_id
        uint16_t block_id
    void mscodec_init_block_log(mscodec_block_log*)

    ctypedef packed struct mscodec_capture_op_info:
        uint16_t magic_number
        uint16_t level
        uint32_t type
        uint32_t thread_id
        uint32_t data_len
        uint64_t timestamp
        uint32_t model_id
        uint32_t device_id
        uint32_t stream_id
        uint32_t task_id
        uint32_t task_type
        uint32_t block_dim
        uint64_t op_name
        uint64_t op_type
        uint64_t attr_id
        uint64_t reserve
        uint32_t op_flag
        uint32_t tensor_num
        mscodec_tensor tensors[3]
    void mscodec_init_capture_op_info(mscodec_capture_op_info*)

    ctypedef packed struct mscodec_capture_op_info_legacy:
        uint16_t magic_number
        uint16_t level
        uint32_t type
        uint32_t thread_id
        uint32_t data_len
        uint64_t timestamp
        uint32_t model_id
        uint32_t device_id
        uint32_t stream_id
        uint32_t task_id
        uint32_t task_type
        uint32_t block_dim
        uint64_t op_name
        uint64_t op_type
        uint32_t op_flag
        uint32_t tensor_num
        mscodec_tensor tensors[4]
    void mscodec_init_capture_op_info_legacy(mscodec_capture_op_info_legacy*)

    ctypedef packed struct mscodec_capture_stream_info:
        uint16_t magic_number
        uint16_t level
        uint32_t type
        uint32_t thread_id
        uint32_t data_len
        uint64_t timestamp
        uint16_t capture_status
        uint16_t model_stream_id
        uint16_t original_stream_id
        uint16_t model_id
        uint16_t device_id
    void mscodec_init_capture_stream_info(mscodec_capture_stream_info*)

    ctypedef packed struct mscodec_capture_stream_info_v2:
        uint16_t magic_number
        uint16_t level
        uint32_t type
        uint32_t thread_id
        uint32_t data_len
        uint64_t timestamp
        uint16_t device_id
        uint8_t capture_status
        uint8_t rsv
        uint32_t stream_id
        uint32_t original_stream_id
        uint32_t model_id
    void mscodec_init_capture_stream_info_v2(mscodec_capture_stream_info_v2*)

    ctypedef packed struct mscodec_ccu_group_info:
        uint16_t magic_number
        uint16_t level
        uint32_t type
        uint32_t thread_id
        uint32_t data_len
        uint64_t timestamp
        uint8_t version
        uint64_t item_id
        uint64_t group_name
        uint32_t rank_id
        uint32_t rank_size
        uint8_t work_flow_mode
        uint16_t stream_id
        uint32_t task_id
        uint8_t die_id
        uint16_t instr_id
        uint8_t mission_id
        uint8_t reduce_op_type
        uint8_t input_data_type
        uint8_t output_data_type
        uint64_t data_size
        uint16_t channel_ids[16]
        uint32_t remote_rank_ids[16]
    void mscodec_init_ccu_group_info(mscodec_ccu_group_info*)

    ctypedef packed struct mscodec_ccu_task_info:
        uint16_t magic_number
        uint16_t level
        uint32_t type
        uint32_t thread_id
        uint32_t data_len
        uint64_t timestamp
        uint8_t version
        uint8_t work_flow_mode
        uint64_t item_id
        uint64_t group_name
        uint32_t rank_id
        uint32_t rank_size
        uint16_t stream_id
        uint32_t task_id
        uint8_t die_id
        uint8_t mission_id
        uint16_t instr_id
    void mscodec_init_ccu_task_info(mscodec_ccu_task_info*)

    ctypedef packed struct mscodec_ccu_wait_signal_info:
        uint16_t magic_number
        uint16_t level
        uint32_t type
        uint32_t thread_id
        uint32_t data_len
        uint64_t timestamp
        uint8_t version
        uint64_t item_id
        uint64_t group_name
        uint32_t rank_id
        uint32_t rank_size
        uint8_t work_flow_mode
        uint16_t stream_id
        uint32_t task_id
        uint8_t die_id
        uint16_t instr_id
        uint8_t mission_id
        uint32_t cke_id
        uint32_t mask
        uint16_t channel_ids[16]
        uint32_t remote_rank_ids[16]
    void mscodec_init_ccu_wait_signal_info(mscodec_ccu_wait_signal_info*)

    ctypedef packed struct mscodec_compact_info:
        uint16_t magic_number
        uint16_t level
        uint32_t type
        uint32_t thread_id
        uint32_t data_len
        uint64_t timestamp
        uint8_t data[40]
    void mscodec_init_compact_info(mscodec_compact_info*)

    ctypedef packed struct mscodec_context_id_info:
        uint16_t magic_number
        uint16_t level
        uint32_t type
        uint32_t thread_id
        uint32_t data_len
        uint64_t timestamp
        uint64_t op_name
        uint32_t ctx_id_num
        uint32_t context_ids[55]
    void mscodec_init_context_id_info(mscodec_context_id_info*)

    ctypedef packed struct mscodec_copy_state:
        uint8_t mode
        uint8_t tag
        uint16_t size
        uint64_t timestamp
        uint16_t stream_id
        uint16_t task_id
        uint8_t state
    void mscodec_init_copy_state(mscodec_copy_state*)

    ctypedef packed struct mscodec_core_sample:
        uint8_t mode
        uint64_t counters[8]
        uint64_t total_cycles
        uint64_t timestamp
        uint8_t counters_used
        uint8_t core_id
    void mscodec_init_core_sample(mscodec_core_sample*)

    ctypedef packed struct mscodec_ddr_sample:
        uint32_t timestamp
        uint32_t count
        uint32_t event
        uint32_t controller
        uint32_t master
    void mscodec_init_ddr_sample(mscodec_ddr_sample*)

    ctypedef packed struct mscodec_dim3:
        uint16_t x
        uint16_t y
        uint16_t z
    void mscodec_init_dim3(mscodec_dim3*)

    ctypedef packed struct mscodec_dpu_hccl_track:
        uint16_t magic_number
        uint16_t level
        uint32_t type
        uint32_t thread_id
        uint32_t data_len
        uint64_t timestamp
        uint64_t item_id
        uint64_t ccl_tag
        uint64_t group_name
        uint32_t local_rank
        uint32_t remote_rank
        uint32_t rank_size
        uint32_t stage
        uint64_t notify_id
        uint64_t inner_timestamp
        double duration_estimated
        uint64_t src_addr
        uint64_t dst_addr
        uint64_t data_size
        uint32_t task_id
        uint32_t aicpu_task_id
        uint16_t stream_id
        uint16_t plane_id
        uint16_t npu_dev_id
        uint16_t dpu_dev_id
        uint8_t op_type
        uint8_t data_type
        uint8_t link_type
        uint8_t transport_type
        uint8_t rdma_type
        uint8_t role
        uint8_t work_flow_mode
        uint8_t reserves
    void mscodec_init_dpu_hccl_track(mscodec_dpu_hccl_track*)

    ctypedef packed struct mscodec_dpu_track:
        uint16_t magic_number
        uint16_t level
        uint32_t type
        uint32_t thread_id
        uint32_t data_len
        uint64_t timestamp
        uint16_t device_id
        uint16_t stream_id
        uint32_t task_id
        uint32_t task_type
        uint32_t res
        uint64_t start_time
    void mscodec_init_dpu_track(mscodec_dpu_track*)

    ctypedef packed struct mscodec_event:
        uint16_t magic_number
        uint16_t level
        uint32_t type
        uint32_t thread_id
        uint32_t request_id
        uint64_t timestamp
        uint64_t event_flag
        uint64_t item_id
    void mscodec_init_event(mscodec_event*)

    ctypedef packed struct mscodec_exeom_load_info:
        uint16_t magic_number
        uint16_t level
        uint32_t type
        uint32_t thread_id
        uint32_t data_len
        uint64_t timestamp
        uint32_t model_id
        uint32_t reserve
        uint64_t model_name
    void mscodec_init_exeom_load_info(mscodec_exeom_load_info*)

    ctypedef packed struct mscodec_ffts_profile:
        uint16_t function
        uint16_t counter
        uint16_t magic_number
        uint16_t stream_word
        uint16_t task_word
        uint8_t sub_task_type
        uint8_t overflowed
        uint16_t context_id
        uint8_t core_kind
        uint8_t core_id
        uint8_t ffts_type
        uint16_t sub_block_id
        uint16_t block_id
        uint64_t total_cycles
        uint64_t counters[8]
        uint64_t begin_time
        uint64_t end_time
    void mscodec_init_ffts_profile(mscodec_ffts_profile*)

    ctypedef packed struct mscodec_frequency_sample:
        uint16_t function
        uint16_t counter
        uint16_t die
        uint16_t magic_number
        uint64_t timestamp
        uint16_t mhz
    void mscodec_init_frequency_sample(mscodec_frequency_sample*)

    ctypedef packed struct mscodec_fused_part_log:
        uint16_t function
        uint16_t counter
        uint16_t entry_type
        uint16_t magic_number
        uint32_t task_id
        uint64_t timestamp
        uint16_t kinds
        uint16_t mission_id
        uint16_t accelerator_id
    void mscodec_init_fused_part_log(mscodec_fused_part_log*)

    ctypedef packed struct mscodec_fusion_op_info:
        uint16_t magic_number
        uint16_t level
        uint32_t type
        uint32_t thread_id
        uint32_t data_len
        uint64_t timestamp
        uint64_t op_name
        uint32_t fusion_op_num
        uint64_t input_mem_size
        uint64_t output_mem_size
        uint64_t weight_mem_size
        uint64_t workspace_mem_size
        uint64_t total_mem_size
        uint64_t fusion_op_ids[8]
    void mscodec_init_fusion_op_info(mscodec_fusion_op_info*)

    ctypedef packed struct mscodec_graph_id_info:
        uint16_t magic_number
        uint16_t level
        uint32_t type
        uint32_t thread_id
        uint32_t data_len
        uint64_t timestamp
        uint64_t model_name
        uint32_t graph_id
        uint32_t model_id
    void mscodec_init_graph_id_info(mscodec_graph_id_info*)

    ctypedef packed struct mscodec_hbm_sample:
        uint64_t timestamp
        uint64_t count
        uint32_t event
        uint32_t stack
    void mscodec_init_hbm_sample(mscodec_hbm_sample*)

    ctypedef packed struct mscodec_hbm_sample_v2:
        uint32_t event
        uint32_t stack
        uint64_t count
        uint64_t unix_ns
    void mscodec_init_hbm_sample_v2(mscodec_hbm_sample_v2*)

    ctypedef packed struct mscodec_hccl_info:
        uint16_t magic_number
        uint16_t level
        uint32_t type
        uint32_t thread_id
        uint32_t data_len
        uint64_t timestamp
        uint64_t item_id
        uint64_t ccl_tag
        uint64_t group_name
        uint32_t local_rank
        uint32_t remote_rank
        uint32_t rank_size
        uint32_t work_flow_mode
        uint32_t plane_id
        uint32_t ctx_id
        uint64_t notify_id
        uint32_t stage
        uint32_t role
        double duration_estimated
        uint64_t src_addr
        uint64_t dst_addr
        uint64_t data_size
        uint32_t op_type
        uint32_t data_type
        uint32_t link_type
        uint32_t transport_type
        uint32_t rdma_type
        uint32_t reserve2
    void mscodec_init_hccl_info(mscodec_hccl_info*)

    ctypedef packed struct mscodec_hccl_op_info:
        uint16_t magic_number
        uint16_t level
        uint32_t type
        uint32_t thread_id
        uint32_t data_len
        uint64_t timestamp
        uint8_t relay
        uint8_t retry
        uint8_t data_type
        uint64_t alg_type
        uint64_t count
        uint64_t group_name
    void mscodec_init_hccl_op_info(mscodec_hccl_op_info*)

    ctypedef packed struct mscodec_hccl_op_info_legacy:
        uint16_t magic_number
        uint16_t level
        uint32_t type
        uint32_t thread_id
        uint32_t data_len
        uint64_t timestamp
        uint8_t relay
        uint8_t retry
        uint8_t data_type
        uint16_t alg_type
        uint64_t count
        uint64_t group_name
    void mscodec_init_hccl_op_info_legacy(mscodec_hccl_op_info_legacy*)

    ctypedef packed struct mscodec_hwts_log:
        uint8_t kind
        uint8_t counter
        uint8_t entry_type
        uint16_t magic_number
        uint16_t task_id
        uint64_t timestamp
        uint32_t stream_id
    void mscodec_init_hwts_log(mscodec_hwts_log*)

    ctypedef packed struct mscodec_kernel_info:
        uint16_t num_blocks
        uint16_t args_size
        uint8_t ratio
        uint8_t sched_mode
        uint8_t rsv
        uint8_t reserved[11]
    void mscodec_init_kernel_info(mscodec_kernel_info*)

    ctypedef packed struct mscodec_l2_cache_profile:
        uint16_t task_type
        uint16_t stream_id
        uint16_t task_id
        uint64_t counters[8]
    void mscodec_init_l2_cache_profile(mscodec_l2_cache_profile*)

    ctypedef packed struct mscodec_llc_sample:
        uint64_t timestamp
        uint64_t count
        uint32_t event
        uint32_t cache
    void mscodec_init_llc_sample(mscodec_llc_sample*)

    ctypedef packed struct mscodec_llc_sample_v2:
        uint32_t count
        uint32_t event
        uint32_t cache
        uint64_t unix_ns
    void mscodec_init_llc_sample_v2(mscodec_llc_sample_v2*)

    ctypedef packed struct mscodec_logic_stream_info:
        uint16_t magic_number
        uint16_t level
        uint32_t type
        uint32_t thread_id
        uint32_t data_len
        uint64_t timestamp
        uint32_t logic_stream_id
        uint32_t physic_stream_num
        uint32_t physic_stream_ids[56]
    void mscodec_init_logic_stream_info(mscodec_logic_stream_info*)

    ctypedef packed struct mscodec_mem_mng_info:
        uint16_t magic_number
        uint16_t level
        uint32_t type
        uint32_t thread_id
        uint32_t data_len
        uint64_t timestamp
        uint64_t address
        uint64_t size
        uint32_t memory_type
        uint16_t mem_mng_type
        uint16_t device_id
        uint32_t stream_id
        uint32_t rsv
    void mscodec_init_mem_mng_info(mscodec_mem_mng_info*)

    ctypedef packed struct mscodec_memcpy_ext_info:
        uint16_t magic_number
        uint16_t level
        uint32_t type
        uint32_t thread_id
        uint32_t data_len
        uint64_t timestamp
        uint64_t bytes
        uint16_t copy_kind
        uint16_t device_id
        uint32_t stream_id
    void mscodec_init_memcpy_ext_info(mscodec_memcpy_ext_info*)

    ctypedef packed struct mscodec_memcpy_info:
        uint16_t magic_number
        uint16_t level
        uint32_t type
        uint32_t thread_id
        uint32_t data_len
        uint64_t timestamp
        uint64_t data_size
        uint64_t max_size
        uint16_t direction
    void mscodec_init_memcpy_info(mscodec_memcpy_info*)

    ctypedef packed struct mscodec_memory_application_info:
        uint16_t magic_number
        uint16_t level
        uint32_t type
        uint32_t thread_id
        uint32_t data_len
        uint64_t timestamp
        uint64_t node_id
        uint64_t ptr
        uint64_t memory_size
        uint64_t total_memory_size
        uint64_t used_memory_size
        uint8_t device_type
        uint8_t device_id
    void mscodec_init_memory_application_info(mscodec_memory_application_info*)

    ctypedef packed struct mscodec_memory_info:
        uint16_t magic_number
        uint16_t level
        uint32_t type
        uint32_t thread_id
        uint32_t data_len
        uint64_t timestamp
        uint64_t addr
        int64_t size
        uint64_t node_id
        uint64_t total_allocate_memory
        uint64_t total_reserve_memory
        uint32_t device_id
        uint32_t device_type
    void mscodec_init_memory_info(mscodec_memory_info*)

    ctypedef packed struct mscodec_memset_info:
        uint16_t magic_number
        uint16_t level
        uint32_t type
        uint32_t thread_id
        uint32_t data_len
        uint64_t timestamp
        uint64_t bytes
        int32_t value
        uint32_t stream_id
        uint16_t device_id
        uint16_t rsv[3]
    void mscodec_init_memset_info(mscodec_memset_info*)

    ctypedef packed struct mscodec_model_info:
        uint32_t model_id
        uint8_t rsv[12]
    void mscodec_init_model_info(mscodec_model_info*)

    ctypedef packed struct mscodec_multi_thread:
        uint16_t magic_number
        uint16_t level
        uint32_t type
        uint32_t thread_id
        uint32_t data_len
        uint64_t timestamp
        uint32_t thread_num
        uint32_t thread_ids[25]
    void mscodec_init_multi_thread(mscodec_multi_thread*)

    ctypedef packed struct mscodec_node_basic_info:
        uint16_t magic_number
        uint16_t level
        uint32_t type
        uint32_t thread_id
        uint32_t data_len
        uint64_t timestamp
        uint64_t op_name
        uint32_t task_type
        uint64_t op_type
        uint32_t block_dim
        uint32_t op_flag
    void mscodec_init_node_basic_info(mscodec_node_basic_info*)

    ctypedef packed struct mscodec_npu_mem_sample:
        uint32_t timestamp
        uint32_t event
        uint64_t ddr_bytes
        uint64_t hbm_bytes
    void mscodec_init_npu_mem_sample(mscodec_npu_mem_sample*)

    ctypedef packed struct mscodec_npu_mem_sample_v2:
        uint32_t event
        uint64_t timestamp
        uint64_t ddr_bytes
        uint64_t hbm_bytes
    void mscodec_init_npu_mem_sample_v2(mscodec_npu_mem_sample_v2*)

    ctypedef packed struct mscodec_npu_module_mem_sample:
        uint32_t module_id
        uint64_t timestamp
        uint64_t reserved_bytes
    void mscodec_init_npu_module_mem_sample(mscodec_npu_module_mem_sample*)

    ctypedef packed struct mscodec_on_chip_sample:
        uint16_t function
        uint16_t counter
        uint16_t die
        uint16_t magic_number
        uint64_t timestamp
        uint16_t l2_buffer_level
        uint16_t mata_level
    void mscodec_init_on_chip_sample(mscodec_on_chip_sample*)

    ctypedef packed struct mscodec_pcie_sample:
        uint64_t timestamp
        uint32_t tx_posted_min
        uint32_t tx_posted_max
        uint32_t tx_posted_mean
        uint32_t tx_non_posted_min
        uint32_t tx_non_posted_max
        uint32_t tx_non_posted_mean
        uint32_t tx_completion_min
        uint32_t tx_completion_max
        uint32_t tx_completion_mean
        uint32_t tx_latency_min
        uint32_t tx_latency_max
        uint32_t tx_latency_mean
        uint32_t rx_posted_min
        uint32_t rx_posted_max
        uint32_t rx_posted_mean
        uint32_t rx_non_posted_min
        uint32_t rx_non_posted_max
        uint32_t rx_non_posted_mean
        uint32_t rx_completion_min
        uint32_t rx_completion_max
        uint32_t rx_completion_mean
    void mscodec_init_pcie_sample(mscodec_pcie_sample*)

    ctypedef packed struct mscodec_power_sample:
        uint64_t timestamp
        uint32_t value
    void mscodec_init_power_sample(mscodec_power_sample*)

    ctypedef packed struct mscodec_power_history:
        uint32_t count
        uint32_t kind
        mscodec_power_sample samples[55]
    void mscodec_init_power_history(mscodec_power_history*)

    ctypedef packed struct mscodec_profiling_device_comm_res_info:
        uint16_t magic_number
        uint16_t level
        uint32_t type
        uint32_t thread_id
        uint32_t data_len
        uint64_t timestamp
        uint64_t group_name
        uint32_t rank_size
        uint32_t rank_id
        uint32_t usr_rank_id
        uint32_t aicpu_kfc_stream_id
        uint32_t comm_stream_size
        uint32_t comm_stream_ids[8]
        uint32_t reserve
    void mscodec_init_profiling_device_comm_res_info(mscodec_profiling_device_comm_res_info*)

    ctypedef packed struct mscodec_qos_sample:
        uint64_t timestamp
        uint32_t values[10]
    void mscodec_init_qos_sample(mscodec_qos_sample*)

    ctypedef packed struct mscodec_runtime_track:
        uint16_t magic_number
        uint16_t level
        uint32_t type
        uint32_t thread_id
        uint32_t data_len
        uint64_t timestamp
        uint16_t device_id
        uint16_t stream_id
        uint32_t task_id
        uint64_t task_type
        uint64_t kernel_name
        uint8_t ext_info[16]
    void mscodec_init_runtime_track(mscodec_runtime_track*)

    ctypedef packed struct mscodec_runtime_track_v2:
        uint16_t magic_number
        uint16_t level
        uint32_t type
        uint32_t thread_id
        uint32_t data_len
        uint64_t timestamp
        uint16_t device_id
        uint8_t rsv[2]
        uint32_t stream_id
        uint32_t task_id
        uint32_t task_type
        uint64_t kernel_name
        uint8_t ext_info[16]
    void mscodec_init_runtime_track_v2(mscodec_runtime_track_v2*)

    ctypedef packed struct mscodec_shape_info:
        uint16_t magic_number
        uint16_t level
        uint32_t type
        uint32_t thread_id
        uint32_t data_len
        uint64_t timestamp
        uint8_t data[]
    void mscodec_init_shape_info(mscodec_shape_info*)

    ctypedef packed struct mscodec_simt_kernel_info:
        mscodec_dim3 grid_dim
        mscodec_dim3 block_dim
        uint16_t args_size
        uint8_t sched_mode
        uint8_t rsv
        uint8_t reserved
    void mscodec_init_simt_kernel_info(mscodec_simt_kernel_info*)

    ctypedef packed struct mscodec_soc_profile:
        uint16_t kind
        uint16_t stream_id
        uint32_t task_id
        uint64_t counters[8]
    void mscodec_init_soc_profile(mscodec_soc_profile*)

    ctypedef packed struct mscodec_soc_sample:
        uint16_t function
        uint16_t counter
        uint16_t die
        uint16_t magic_number
        uint64_t timestamp
        uint8_t data[48]
    void mscodec_init_soc_sample(mscodec_soc_sample*)

    ctypedef packed struct mscodec_stars_log:
        uint16_t function
        uint16_t counter
        uint16_t entry_type
        uint16_t magic_number
        uint16_t stream_word
        uint16_t task_word
        uint64_t timestamp
        uint8_t sub_task_type
        uint16_t context_id
        uint16_t ffts_type
        uint16_t thread_id
    void mscodec_init_stars_log(mscodec_stars_log*)

    ctypedef packed struct mscodec_static_op_mem:
        uint16_t magic_number
        uint16_t level
        uint32_t type
        uint32_t thread_id
        uint32_t data_len
        uint64_t timestamp
        int64_t size
        uint64_t op_name
        uint64_t life_start
        uint64_t life_end
        uint64_t total_allocate_memory
        uint64_t dyn_op_name
        uint32_t graph_id
    void mscodec_init_static_op_mem(mscodec_static_op_mem*)

    ctypedef packed struct mscodec_step_mark:
        uint8_t mode
        uint8_t tag
        uint16_t size
        uint64_t timestamp
        uint64_t index_id
        uint64_t model_id
        uint16_t stream_id
        uint16_t task_id
        uint16_t tag_id
    void mscodec_init_step_mark(mscodec_step_mark*)

    ctypedef packed struct mscodec_stream_expand_spec_info:
        uint16_t magic_number
        uint16_t level
        uint32_t type
        uint32_t thread_id
        uint32_t data_len
        uint64_t timestamp
        uint8_t expand_status
        uint8_t reserve1
        uint16_t reserve2
    void mscodec_init_stream_expand_spec_info(mscodec_stream_expand_spec_info*)

    ctypedef packed struct mscodec_stream_sq_info:
        uint16_t magic_number
        uint16_t level
        uint32_t type
        uint32_t thread_id
        uint32_t data_len
        uint64_t timestamp
        uint16_t stream_status
        uint32_t stream_id
        uint16_t rtsq_id
        uint16_t device_id
        uint16_t ts_id
    void mscodec_init_stream_sq_info(mscodec_stream_sq_info*)

    ctypedef packed struct mscodec_task_flip:
        uint8_t mode
        uint8_t tag
        uint16_t size
        uint64_t timestamp
        uint16_t stream_id
        uint16_t flip_num
        uint16_t task_type
        uint16_t task_id
    void mscodec_init_task_flip(mscodec_task_flip*)

    ctypedef packed struct mscodec_task_state:
        uint8_t mode
        uint8_t tag
        uint16_t size
        uint64_t timestamp
        uint16_t stream_id
        uint16_t task_id
        uint16_t entry_type
        uint8_t state
    void mscodec_init_task_state(mscodec_task_state*)

    ctypedef packed struct mscodec_tensor_info:
        uint16_t magic_number
        uint16_t level
        uint32_t type
        uint32_t thread_id
        uint32_t data_len
        uint64_t timestamp
        uint64_t op_name
        uint32_t tensor_num
        mscodec_tensor tensors[5]
    void mscodec_init_tensor_info(mscodec_tensor_info*)

    ctypedef packed struct mscodec_trace_user_data:
        uint64_t id
        uint64_t model_id
        uint16_t tag_id
    void mscodec_init_trace_user_data(mscodec_trace_user_data*)

    ctypedef packed struct mscodec_ts_track:
        uint8_t mode
        uint8_t tag
        uint16_t size
        uint64_t timestamp
        uint8_t data[24]
    void mscodec_init_ts_track(mscodec_ts_track*)

    ctypedef packed struct mscodec_tx_info:
        uint16_t magic_number
        uint16_t level
        uint32_t type
        uint32_t thread_id
        uint32_t data_len
        uint64_t timestamp
        uint16_t info_type
        uint16_t res0
        uint32_t res1
        uint16_t inner_magic_number
        uint16_t data_tag
        uint32_t process_id
        uint32_t inner_thread_id
        uint32_t category
        uint32_t event_type
        int32_t payload_type
        uint64_t payload
        uint64_t start_time
        uint64_t end_time
        uint64_t mark_id
        uint64_t domain
        int32_t message_type
        char message[156]
    void mscodec_init_tx_info(mscodec_tx_info*)

    ctypedef packed struct mscodec_variable_capture_op_info:
        uint16_t magic_number
        uint16_t level
        uint32_t type
        uint32_t thread_id
        uint32_t data_len
        uint64_t timestamp
        uint32_t model_id
        uint32_t device_id
        uint32_t stream_id
        uint32_t task_id
        uint32_t task_type
        uint32_t block_dim
        uint64_t op_name
        uint64_t op_type
        uint64_t attr_id
        uint64_t reserve
        uint32_t op_flag
        uint32_t tensor_num
        mscodec_tensor tensors[]
    void mscodec_init_variable_capture_op_info(mscodec_variable_capture_op_info*)

    ctypedef packed struct mscodec_variable_capture_op_info_legacy:
        uint16_t magic_number
        uint16_t level
        uint32_t type
        uint32_t thread_id
        uint32_t data_len
        uint64_t timestamp
        uint32_t model_id
        uint32_t device_id
        uint32_t stream_id
        uint32_t task_id
        uint32_t task_type
        uint32_t block_dim
        uint64_t op_name
        uint64_t op_type
        uint32_t op_flag
        uint32_t tensor_num
        mscodec_tensor tensors[]
    void mscodec_init_variable_capture_op_info_legacy(mscodec_variable_capture_op_info_legacy*)

    ctypedef packed struct mscodec_wide_block_count:
        uint8_t mode
        uint8_t tag
        uint16_t size
        uint64_t timestamp
        uint32_t task_id
        uint32_t block_dim
    void mscodec_init_wide_block_count(mscodec_wide_block_count*)

    ctypedef packed struct mscodec_wide_core_sample:
        uint8_t mode
        uint64_t counters[10]
        uint64_t total_cycles
        uint64_t timestamp
        uint8_t counters_used
        uint8_t core_id
    void mscodec_init_wide_core_sample(mscodec_wide_core_sample*)

    ctypedef packed struct mscodec_wide_ffts_profile:
        uint16_t function
        uint16_t counter
        uint16_t magic_number
        uint32_t task_id
        uint64_t total_cycles
        uint8_t is_main
        uint8_t is_mix
        uint8_t overflowed
        uint8_t core_kind
        uint8_t core_id
        uint16_t sub_block_id
        uint16_t block_id
        uint64_t counters[10]
        uint64_t begin_time
        uint64_t end_time
    void mscodec_init_wide_ffts_profile(mscodec_wide_ffts_profile*)

    ctypedef packed struct mscodec_wide_stars_log:
        uint16_t function
        uint16_t counter
        uint16_t entry_type
        uint16_t magic_number
        uint32_t task_id
        uint64_t timestamp
    void mscodec_init_wide_stars_log(mscodec_wide_stars_log*)

    ctypedef packed struct mscodec_wide_step_mark:
        uint8_t mode
        uint8_t tag
        uint16_t size
        uint64_t timestamp
        uint64_t index_id
        uint64_t model_id
        uint16_t tag_id
        uint16_t stream_id
        uint32_t task_id
    void mscodec_init_wide_step_mark(mscodec_wide_step_mark*)
