# Checking a task's arguments, with no allocation in the common case.

cdef enum:
    NOT_REPORTED = -1
    MODEL_TYPES = 64

cdef int node_types[MODEL_TYPES]
node_types[:] = [NODE_TYPES.get(number, NOT_REPORTED) for number in range(MODEL_TYPES)]
cdef object MODEL_TASK_TYPE = ModelTaskType, TASK_TYPE = TaskType


cdef struct TaskInfo:
    int node_type
    uint32_t block_dim, thread_id
    uint64_t op_name, op_type, begin, end
    uint64_t sizes[4]  # input, output, weight, workspace


cdef inline int node_type_of(uint64_t model_type) noexcept:
    return node_types[model_type] if model_type < MODEL_TYPES else NOT_REPORTED


cdef inline int checked_node_type(object task_type) except -2:
    if type(task_type) is MODEL_TASK_TYPE:
        return node_type_of(task_type)
    if type(task_type) is not int:
        task_type = task_number(task_type)
    return node_type_of(bounded(task_type, U32_MAX, "task_type"))


cdef inline void set_core_type(TaskInfo* task, int core_type) noexcept:
    if task.node_type != NOT_REPORTED:
        task.node_type = core_type


cdef inline bint is_mix(TaskInfo* task) noexcept:
    return task.node_type in (MSCODEC_TASK_TYPE_MIX_AIC, MSCODEC_TASK_TYPE_MIX_AIV)


cdef inline int check_numbers(
    TaskInfo* task, task_type, core_type, block_dim, input_size, output_size, weight_size,
    workspace_size,
) except -1:
    task.node_type = checked_node_type(task_type)
    if core_type is not None:
        set_core_type(task, core_type if type(core_type) is TASK_TYPE else core_number(core_type))
    task.block_dim = <uint32_t>bounded(block_dim, U32_MAX, "block_dim")
    task.sizes[0] = size_of(input_size, "input_mem_size")
    task.sizes[1] = size_of(output_size, "output_mem_size")
    task.sizes[2] = size_of(weight_size, "weight_mem_size")
    task.sizes[3] = size_of(workspace_size, "workspace_mem_size")
    return 0


cdef inline uint64_t size_of(object value, str what) except? U64_MAX:
    return 0 if value is <object>0 else bounded(value, U64_MAX, what)


cdef list checked_fused_names(object names):
    """The names in a `;` string or a list. None means that the operator is not fused."""
    if names is None:
        return None
    if isinstance(names, (str, bytes, bytearray, memoryview)):
        pieces = name_bytes(names, "original_op_names").split(b";")
        return pieces if pieces[len(pieces) - 1] else pieces[:len(pieces) - 1]
    if type(names) is not list and type(names) is not tuple:
        names = several("original_op_names", names, "a string or a list of names")
    return [checked_name(name, "original_op_names") for name in names]


cdef inline object checked_tensors(object tensors, str what):
    """`tensors` as a plain list or tuple, in which each item is a Tensor or None."""
    cdef Py_ssize_t i
    if type(tensors) is not list and type(tensors) is not tuple:
        if tensors is None:
            return ()
        tensors = tuple(several(what, tensors, "a list of Tensor"))
    for i in range(PySequence_Fast_GET_SIZE(tensors)):
        if not is_tensor_or_none(PySequence_Fast_GET_ITEM(tensors, i)):
            refuse_tensor(tensors[i], i, what)
    return tensors


cdef inline bint is_tensor_or_none(PyObject* item) noexcept:
    return item.ob_type == <PyTypeObject*>Tensor or item == <PyObject*>None


cdef inline bint is_checked(PyObject* tensors) noexcept:
    """Whether `checked_tensors` would return `tensors` unchanged."""
    cdef Py_ssize_t i
    if tensors.ob_type != <PyTypeObject*>list and tensors.ob_type != <PyTypeObject*>tuple:
        return False
    for i in range(PySequence_Fast_GET_SIZE(<object>tensors)):
        if not is_tensor_or_none(PySequence_Fast_GET_ITEM(<object>tensors, i)):
            return False
    return True


cdef int refuse_tensor(object item, Py_ssize_t i, str what) except -1:
    raise wrong_type(f"{what}[{i}]", "a Tensor", item)
