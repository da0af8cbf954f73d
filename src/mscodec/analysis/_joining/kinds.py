"""The rules that name and describe an execution."""

from __future__ import annotations

import numpy as np

from mscodec._columns import Array, Columns, take
from mscodec.analysis._device.tasks import device_type_name
from mscodec.analysis._host.graphs import CapturedOps
from mscodec.analysis._host.launches import Launches
from mscodec.analysis._joining.traits import Traits
from mscodec.analysis._joining.unnamed import report_unnamed
from mscodec.analysis._reading.reader import Reader
from mscodec.records import KernelInfo, SimtKernelInfo, TaskType
from mscodec.records._internal import NONE

#: The device's types of a task that runs on a core.
CORE_TYPES = (
    *("AI_CORE", "AI_CPU", "AIV_SQE", "AIC", "AIV", "MIX_AIC", "MIX_AIV"),
    *("AICPU_H", "AICPU_D", "FUSION"),
)
_MIX = ("KERNEL_MIX_AIC", "KERNEL_MIX_AIV")
_WITH_CONTEXTS = ("KERNEL_AICORE", "KERNEL_AIVEC", "KERNEL_SIMT", "FFTS_PLUS", *_MIX)
_BARE_TASK_TYPES = {
    "KERNEL_AICORE": TaskType.AI_CORE,
    "KERNEL_AIVEC": TaskType.AI_VECTOR_CORE,
    "KERNEL_SIMT": TaskType.AI_VECTOR_CORE,
    "KERNEL_AICPU": TaskType.AI_CPU,
    "KERNEL_MIX_AIC": TaskType.MIX_AIC,
    "KERNEL_MIX_AIV": TaskType.MIX_AIV,
    "KERNEL_FUSION": TaskType.FUSION,
}
_TRACK_WITH_EXT_INFO = 40


class Kinds(Columns):
    """The description of each kind of execution. Texts are codes of `Strings`; -1 is missing."""

    device: Array
    stream: Array
    device_type: Array
    is_outer: Array
    #: Judged by the host's task type, or with no host record by the device's.
    is_kernel: Array
    #: The operator's task type; else the host's; else the device's.
    display_type: Array

    has_host: Array
    thread_id: Array
    host_type: Array
    kernel_name: Array
    #: 2**32 - 1 outside a model, as is `op_model_id`.
    model_id: Array
    #: Whether it is a kernel that no launch span holds, as in a captured graph.
    is_bare: Array
    is_transfer: Array
    #: The name of the communication span around the launch.
    transfer_name: Array
    #: The dims of a KERNEL_SIMT, as `x,y,z`.
    grid_dim: Array
    block_dim: Array

    is_described: Array
    op_name: Array
    op_type: Array
    task_type: Array
    op_model_id: Array
    state: Array
    #: 0 if no record has it; `mix_blocks` is then unknown too.
    blocks: Array
    mix_blocks: Array
    hf32: Array
    attributes: Array
    #: Whether its tensors are those of its launch; else its row of `CapturedOps`, or -1.
    has_own_tensors: Array
    captured_op: Array

    @property
    def name(self) -> Array:
        """The kernel's name, else the operator's, else that of the communication task."""
        name = np.where(self.op_name >= 0, self.op_name, self.transfer_name)
        return np.where(self.kernel_name >= 0, self.kernel_name, name)


def describe(reader: Reader, traits: Traits, launches: Launches, captured: CapturedOps) -> Kinds:
    strings, calls, nodes = reader.strings, launches.spans.calls, launches.nodes
    track, basics = launches.tracks.records.distinct, nodes.records.basics
    host_type = take(launches.tracks.host_type, traits.track)
    node_item = take(calls["item_id"], traits.node, 0)
    kernel = take(track["kernel_name"], traits.track, 0)
    in_transfer, is_mix = traits.transfer >= 0, strings.among(host_type, *_MIX)
    is_graph, on_ai_cpu = (
        strings.among(host_type, "FFTS_PLUS"),
        strings.among(host_type, "KERNEL_AICPU"),
    )
    launched_as_kernel = take(launches.tracks.of_kernel, traits.track, False)

    # Which case is it: a kernel of an operator, a bare kernel, or neither?
    in_operator = (
        (traits.node >= 0)
        & ~strings.among(take(launches.spans.type_names, traits.node), "step_info")
        & ~strings.start_with(strings.names(node_item), "Lccl")
        & (launched_as_kernel | strings.among(host_type, "STARS_COMMON") | is_graph & ~in_transfer)
    )
    bare_type = np.full(len(traits), -1, np.int64)
    for launched_as, runs_as in _BARE_TASK_TYPES.items():
        bare_type[strings.among(host_type, launched_as)] = runs_as
    is_bare = ~in_operator & ~in_transfer & (bare_type >= 0)

    # Which of a task's contexts does the launch stand for?
    by_listing = in_operator & traits.node_has_contexts & strings.among(host_type, *_WITH_CONTEXTS)
    is_listed, is_plain = by_listing & (traits.listing >= 0), traits.context < 0
    is_mix_part = is_mix & (traits.context == 0)
    has_host = (traits.track >= 0) & (is_plain | is_mix_part | is_listed | traits.is_transfer)
    is_main = np.where(by_listing, is_listed, is_mix_part | is_plain & ~(is_mix & traits.is_outer))

    op = np.where(is_bare & is_main, traits.captured_op, np.int32(-1))
    basic = np.where(in_operator & is_main, traits.basic, np.int32(-1))
    by_kernel = is_bare & is_main & (op < 0) & (kernel != 0)

    def field(name: str, fill: int = 0) -> Array:
        return captured.column(name, op, take(basics.distinct[name], basic, fill))

    task_type = np.where(by_kernel, bare_type, field("task_type").astype(np.int64))
    task_type[(task_type == TaskType.COMMUNICATION.value) & on_ai_cpu] = TaskType.AI_CPU
    is_whole_graph = (basic >= 0) & (task_type == TaskType.FFTS_PLUS.value)
    task_type[in_transfer] = TaskType.COMMUNICATION.value
    task_type[in_transfer & on_ai_cpu] = TaskType.HCCL_AI_CPU.value
    name = np.where(by_kernel, kernel, field("op_name"))
    if reader.is_level_0:
        listed_name = take(nodes.records.contexts.distinct["op_name"], traits.listing, 0)
        name = np.where(in_operator, np.where(is_listed, listed_name, node_item), name)
        is_described = in_operator & is_main | (op >= 0) | by_kernel
        is_typed = is_detailed = np.zeros(len(traits), bool)
    else:
        is_detailed = (basic >= 0) & ~is_whole_graph | (op >= 0)
        is_typed = is_described = is_detailed | by_kernel
    transfer_name = take(launches.spans.names, traits.transfer)
    op_name = np.where(in_transfer, transfer_name, strings.names(name))
    op_type = np.where(by_kernel, kernel, field("op_type"))
    type_name, kernel_name = strings.names(op_type), strings.names(kernel)
    if strings.has_missed:
        transfer_item = take(calls["item_id"], traits.transfer, 0)
        shown = name[is_described], op_type[is_typed], kernel[has_host], transfer_item[has_host]
        report_unnamed(reader, "tasks and operators", *shown)

    model_id = np.where(
        traits.model >= 0,
        take(calls["item_id"], traits.model).astype(np.uint32),
        traits.captured_model_id.astype(np.uint32),
    )
    model_id[~has_host] = NONE
    aging = captured.column("aging", op, take(basics.aging, basic, False))
    attributes = take(nodes.records.attributes.distinct["hash_id"], traits.attributes, 0)
    op_task_type = _only(is_typed, strings.labels(TaskType.label_of, task_type))
    host_type = _only(has_host, host_type)
    device_type = strings.labels(lambda value: device_type_name(reader, value), traits.device_type)
    if not reader.chip.logs_task_types:
        device_type[~has_host] = strings.code("Other")
    fallback_type = np.where(has_host & ~is_graph, host_type, device_type)
    block_dim = np.where(is_detailed, field("block_dim"), 0)
    blocks, mix_blocks, grid, block = _blocks(
        reader, traits, track, host_type, in_operator | is_bare, block_dim
    )
    return Kinds(
        device=traits.device,
        stream=traits.stream,
        device_type=device_type,
        is_outer=traits.is_outer,
        is_kernel=np.where(has_host, launched_as_kernel, strings.among(device_type, *CORE_TYPES)),
        display_type=np.where(op_task_type >= 0, op_task_type, fallback_type),
        has_host=has_host,
        thread_id=_only(has_host, take(track["thread_id"], traits.track).astype(np.int64)),
        host_type=host_type,
        kernel_name=_only(has_host, kernel_name),
        model_id=model_id,
        is_bare=is_bare,
        is_transfer=traits.is_transfer,
        transfer_name=_only(traits.is_transfer, transfer_name),
        grid_dim=grid,
        block_dim=block,
        is_described=is_described,
        op_name=_only(is_described, op_name),
        op_type=_only(is_typed, type_name),
        task_type=op_task_type,
        op_model_id=captured.column("model_id", op, np.where(by_kernel, np.uint32(NONE), model_id)),
        state=_only(is_detailed, strings.codes(["static", "dynamic"])[aging.astype(int)]),
        blocks=blocks,
        mix_blocks=mix_blocks,
        hf32=_only(is_detailed, (field("op_flag") != 0).astype(np.int8)),
        attributes=_only(is_detailed, strings.names(captured.column("attr_id", op, attributes))),
        has_own_tensors=is_detailed & (op < 0),
        captured_op=_only(is_detailed, op),
    )


def _only(condition: Array, values: Array) -> Array:
    kept = values.copy()
    kept[~condition] = -1
    return kept


def _blocks(
    reader: Reader, traits: Traits, track: Array, host_type: Array, is_kernel: Array, stated: Array
) -> tuple[Array, Array, Array, Array]:
    """Block counts: the device's, else a long track's, else the operator's. And SIMT dims."""
    block_dim = np.where(traits.block_dim >= 0, traits.block_dim, stated).astype(np.int64)
    blocks, ratio = block_dim & 0xFFFF, block_dim >> 16
    has_ext = take(track["data_len"], traits.track, 0) == _TRACK_WITH_EXT_INFO
    is_simt = reader.strings.among(host_type, "KERNEL_SIMT")
    dims = [np.full(len(traits), -1, np.int32) for _ in range(2)]
    if has_ext.any():
        ext = np.ascontiguousarray(track["ext_info"])
        own = has_ext & is_kernel & ~is_simt & (traits.block_dim < 0)
        kernels = KernelInfo.to_columns(ext, ("num_blocks", "ratio"))
        blocks[own] = kernels["num_blocks"][traits.track[own]]
        ratio[own] = kernels["ratio"][traits.track[own]]
        simt = SimtKernelInfo.view(ext)[traits.track[has_ext & is_simt]]
        for result, name in zip(dims, ("grid_dim", "block_dim"), strict=True):
            axes = (simt[name][axis] for axis in "xyz")
            result[has_ext & is_simt] = reader.strings.labels("{},{},{}".format, *axes)
    return blocks, blocks * ratio, dims[0], dims[1]
