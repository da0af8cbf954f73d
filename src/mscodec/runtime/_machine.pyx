# cython: binding=False
"""The native half of the fake NPU: its collector, and the streams of its devices.

The GIL is the only lock. Anything that can run Python code may switch threads, so it must come
before or after a change of state, never in the middle of one.
"""

cimport cython
from cpython.buffer cimport PyBUF_WRITABLE, PyBuffer_Release, PyObject_GetBuffer
from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_GET_SIZE
from cpython.list cimport PyList_GET_ITEM
from cpython.object cimport PyObject
from libc.stdint cimport int64_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcmp, memcpy, memset
from posix.time cimport CLOCK_MONOTONIC, clock_gettime, timespec

from mscodec._bytes cimport load16, load32, load64, name_hash
from mscodec.header cimport (
    MSCODEC_RUNTIME_TASK_TYPE_FLIP_TASK,
    MSCODEC_STARS_FUNCTION_SUB_TASK_BEGIN,
    MSCODEC_STARS_FUNCTION_SUB_TASK_END,
    MSCODEC_STARS_FUNCTION_TASK_BEGIN,
    MSCODEC_STARS_FUNCTION_TASK_END,
    mscodec_api,
    mscodec_ffts_profile,
    mscodec_init_api,
    mscodec_init_runtime_track,
    mscodec_init_stars_log,
    mscodec_init_step_mark,
    mscodec_init_task_flip,
    mscodec_init_wide_stars_log,
    mscodec_init_wide_step_mark,
    mscodec_runtime_track,
    mscodec_stars_log,
    mscodec_step_mark,
    mscodec_task_flip,
    mscodec_trace_user_data,
    mscodec_wide_ffts_profile,
    mscodec_wide_stars_log,
    mscodec_wide_step_mark,
)
from mscodec.runtime._native cimport (
    ADDITIONAL,
    ADDITIONAL_BYTES,
    API,
    API_BYTES,
    COMPACT,
    COMPACT_BYTES,
    EVENT,
    RAISED,
    REFUSED,
    U32_MAX,
    Family,
    NativeRuntime,
    PyThread_get_thread_native_id,
    bounded,
    checked_name,
    head_word,
    id_of,
    python_thread,
    slot_of,
)

import threading

import numpy as np

from mscodec._arguments import several, wrong_type
from mscodec.errors import FieldError, UsageError
from mscodec.runtime._arguments import not_initialised
from mscodec.runtime._native import FAMILIES

include "_machine/buffer.pxi"
include "_machine/clock.pxi"
include "_machine/collector.pxi"
include "_machine/task.pxi"
include "_machine/queue.pxi"
include "_machine/logs.pxi"
