# cython: binding=False
"""The reporter's hot path: the records of a task, one at a time or from columns.

Every operation checks all its arguments before it sends anything.
"""

cimport cython
from cpython.buffer cimport PyBUF_RECORDS_RO, PyBuffer_Release, PyObject_GetBuffer
from cpython.exc cimport PyErr_CheckSignals
from cpython.object cimport PyObject, PyTypeObject
from cpython.sequence cimport PySequence_Fast_GET_ITEM, PySequence_Fast_GET_SIZE
from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t, uintptr_t
from libc.string cimport memcpy, memset

from mscodec._bytes cimport load64
from mscodec._codec cimport TENSOR_BYTES, Tensor
from mscodec.header cimport (
    MSCODEC_DATA_TYPE_DT_UNDEFINED,
    MSCODEC_LEVEL_NODE,
    MSCODEC_TASK_TYPE_MIX_AIC,
    MSCODEC_TASK_TYPE_MIX_AIV,
    mscodec_api,
    mscodec_context_id_info,
    mscodec_fusion_op_info,
    mscodec_init_api,
    mscodec_init_context_id_info,
    mscodec_init_fusion_op_info,
    mscodec_init_node_basic_info,
    mscodec_init_tensor_info,
    mscodec_node_basic_info,
    mscodec_tensor,
    mscodec_tensor_info,
)
from mscodec.runtime._native cimport (
    ADDITIONAL,
    ADDITIONAL_BYTES,
    API,
    API_BYTES,
    COMPACT,
    COMPACT_BYTES,
    U32_MAX,
    U64_MAX,
    UNINITIALIZED,
    Family,
    NativeRuntime,
    bounded,
    checked_name,
    id_of,
    slot_of,
)

from mscodec._arguments import several, wrong_type
from mscodec.errors import FieldError
from mscodec.records import TaskType
from mscodec.reporting._codes import failure
from mscodec.reporting._task_types import NODE_TYPES, ModelTaskType, core_number, task_number
from mscodec.runtime import Switch
from mscodec.runtime._internal import name_bytes, not_initialised

include "_hot/arguments.pxi"
include "_hot/outbox.pxi"
include "_hot/sending.pxi"
include "_hot/reporter.pxi"
include "_hot/columns.pxi"
