# What a device writes of a task that has run, in the layouts of its chip.

cdef enum:
    FFTS_PLUS = 4


cdef int write_logs(Device device, Task plan, Task task) except -1:
    cdef uint64_t begin = device.tick(task.start)
    cdef uint64_t end = begin + task.duration_ns // device.period_ns
    cdef bint mixed = plan.sub_task_type >= 0
    write_log(device, plan, MSCODEC_STARS_FUNCTION_TASK_BEGIN, begin - mixed)
    if mixed:
        write_log(device, plan, MSCODEC_STARS_FUNCTION_SUB_TASK_BEGIN, begin)
        write_log(device, plan, MSCODEC_STARS_FUNCTION_SUB_TASK_END, end)
    write_log(device, plan, MSCODEC_STARS_FUNCTION_TASK_END, end + mixed)
    if plan.mark is not None:
        write_mark(device, plan, begin)
    if plan.counters is not None:
        write_counters(device, plan, begin, end)
    return 0


cdef inline int write_log(Device device, Task task, int function, uint64_t tick) except -1:
    """The log's counter is set later, when the logs of all streams are put in order."""
    cdef mscodec_stars_log* log
    cdef mscodec_wide_stars_log* wide
    if device.is_wide:
        wide = <mscodec_wide_stars_log*>device.logs.claim(sizeof(wide[0]))
        mscodec_init_wide_stars_log(wide)
        wide.function, wide.entry_type, wide.timestamp = function, task.entry_type, tick
        wide.task_id = task.task_id
        return 0
    log = <mscodec_stars_log*>device.logs.claim(sizeof(log[0]))
    mscodec_init_stars_log(log)
    log.function, log.entry_type, log.timestamp = function, task.entry_type, tick
    log.stream_word, log.task_word = task.stream, task.task_id
    if function >= MSCODEC_STARS_FUNCTION_SUB_TASK_BEGIN:
        log.sub_task_type, log.ffts_type = task.sub_task_type, FFTS_PLUS
    return 0


ctypedef fused AnyStepMark:
    mscodec_step_mark
    mscodec_wide_step_mark


cdef int write_mark(Device device, Task task, uint64_t tick) except -1:
    cdef uint8_t* at = device.notes.claim(sizeof(mscodec_step_mark))
    if device.is_wide:
        mscodec_init_wide_step_mark(<mscodec_wide_step_mark*>at)
        fill_mark(<mscodec_wide_step_mark*>at, task, tick)
    else:
        mscodec_init_step_mark(<mscodec_step_mark*>at)
        fill_mark(<mscodec_step_mark*>at, task, tick)
    return 0


cdef inline void fill_mark(AnyStepMark* mark, Task task, uint64_t tick) noexcept:
    cdef mscodec_trace_user_data* call = <mscodec_trace_user_data*>PyBytes_AS_STRING(task.mark)
    mark.timestamp, mark.stream_id, mark.task_id = tick, task.stream, task.task_id
    mark.index_id, mark.model_id, mark.tag_id = call.id, call.model_id, call.tag_id


cdef int write_counters(Device device, Task task, uint64_t begin, uint64_t end) except -1:
    """The two layouts have one size, and their times in one place."""
    cdef mscodec_ffts_profile* planned = <mscodec_ffts_profile*>PyBytes_AS_STRING(task.counters)
    cdef mscodec_ffts_profile* record
    cdef size_t i
    for i in range(len(task.counters) // sizeof(record[0])):
        record = <mscodec_ffts_profile*>device.counters.claim(sizeof(record[0]))
        record[0] = planned[i]
        record.begin_time, record.end_time = begin, end
        if device.is_wide:
            (<mscodec_wide_ffts_profile*>record).task_id = task.task_id
        else:
            record.stream_word, record.task_word = task.stream, task.task_id
    return 0
