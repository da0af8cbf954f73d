"""A runtime in plain Python, and the vendor's vectors, for the tests of the reporter."""

import json

import mscodec as ms
from mscodec.runtime import Switch

from support import DATA

VECTORS = json.loads((DATA / "reporter_vectors.json").read_text(encoding="utf-8"))
_GATES = {"load": Switch.MODEL_LOAD, "task": Switch.OP_DETAIL, "time": Switch.TASK_TIME}


class RecordingRuntime:
    """Only the seven methods. `calls` has the form of the vectors' own."""

    def __init__(self, codes=()):
        self.codes, self.calls, self.names = list(codes), [], []
        self.tick = 1_000_000 - 10

    def now(self):
        self.tick += 10
        return self.tick

    def thread_id(self):
        return 4242

    def hash_name(self, name):
        self.names.append(name)
        high = low = 0
        for byte in name:
            high, low = (high * 29 + byte) % 2**32, (low * 131 + byte) % 2**32
        return high << 32 | low if name else 2**64 - 1

    def report(self, family, aging, data):
        return self._answer(call=family, aging=aging, hex=data.hex())

    def trace(self, data, stream):
        return self._answer(call="trace", stream=stream, hex=data.hex())

    def set_device(self, model_id, device_id):
        return self._answer(call="set_device", model_id=model_id, device_id=device_id)

    def unset_device(self, model_id, device_id):
        return self._answer(call="unset_device", model_id=model_id, device_id=device_id)

    def _answer(self, **call):
        self.calls.append(call)
        return self.codes.pop(0) if self.codes else 0


def replay(case, runtime, operation=None):
    """Run one vector's operation, and say whether it succeeded."""
    reporter = ms.Reporter(runtime, switches=sum(_GATES[gate] for gate in case["gates"]))
    arguments = dict(case["args"])
    for side in arguments.keys() & {"inputs", "outputs"}:
        if arguments[side] is not None:
            arguments[side] = [tensor and ms.Tensor(**tensor) for tensor in arguments[side]]
    try:
        getattr(reporter, operation or case["operation"])(**arguments)
    except ms.ReportError as error:
        assert error.code in case["codes"]
        return False
    return True
