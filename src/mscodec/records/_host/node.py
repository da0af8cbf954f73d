"""What the graph engine says about one operator."""

from collections.abc import Sequence

from mscodec._codec import Tensor
from mscodec.records._host import tensor_names  # noqa: F401 (Tensor needs its enumerations)
from mscodec.records._host.enums import Level, TaskType
from mscodec.records._host.families import AdditionalInfo, CompactInfo
from mscodec.records.fields import array, name_id, tensor, u32, u64


# Every real writer leaves data_len at 0 here.
class NodeBasicInfo(CompactInfo, tag="node_basic_info", level=Level.NODE, type=0, data_len=0):
    """An operator's name, type and blocks. `op_flag` is set when it may use HF32."""

    op_name: int = name_id(24)
    task_type: TaskType | int = u32(32, TaskType)
    op_type: int = name_id(36)
    block_dim: int = u32(44)
    op_flag: int = u32(48)

    @property
    def blocks(self) -> int:
        return self.block_dim & 0xFFFF

    @property
    def mix_blocks(self) -> int:
        """The blocks on the other kind of core: the high half of `block_dim` is their ratio."""
        return self.blocks * (self.block_dim >> 16)


class AttrInfo(CompactInfo, tag="node_attr_info", level=Level.NODE, type=9):
    """An operator's attributes, as the hash of their text."""

    op_name: int = name_id(24)
    attr_type: int = u32(32)
    hash_id: int = name_id(36)


class TensorInfo(AdditionalInfo, tag="tensor_info", level=Level.NODE, type=1):
    """Up to five tensors of an operator. `split_tensors` takes any number."""

    op_name: int = name_id(24)
    tensor_num: int = u32(32)
    tensors: Sequence[Tensor] = array(tensor(36), 5, count="tensor_num", grows=True)


class FusionOpInfo(AdditionalInfo, tag="fusion_op_info", level=Level.NODE, type=2):
    """Up to eight operators that were fused into one. `split_fusion_ops` takes any number."""

    op_name: int = name_id(24)
    fusion_op_num: int = u32(32)
    input_mem_size: int = u64(36)
    output_mem_size: int = u64(44)
    weight_mem_size: int = u64(52)
    workspace_mem_size: int = u64(60)
    total_mem_size: int = u64(68)
    fusion_op_ids: Sequence[int] = array(name_id(76), 8, count="fusion_op_num", grows=True)


class ContextIdInfo(AdditionalInfo, tag="context_id_info", level=Level.NODE, type=4):
    """Up to 55 FFTS+ contexts of an operator; at the communication level, a first and a last."""

    op_name: int = name_id(24)
    ctx_id_num: int = u32(32)
    context_ids: Sequence[int] = array(u32(36), 55, count="ctx_id_num")
