"""numpy is imported only when something needs it."""

import subprocess
import sys

PROGRAM = """
import sys
from mscodec import Tensor, TensorInfo, records, unpack

record = TensorInfo(tensors=[Tensor((2, 3), "float16")])
assert unpack(record.pack()).tensors[0].shape == (2, 3)
assert "TENSOR_DTYPE" in dir(records) and "numpy" not in sys.modules
assert TensorInfo.dtype["tensors"].base == records.TENSOR_DTYPE
assert Tensor((2, 3), sys.modules["numpy"].float16) == record.tensors[0]
"""


def test_records_are_packed_and_unpacked_without_it():
    subprocess.run([sys.executable, "-c", PROGRAM], check=True)
