"""For the programs that the tests run: CANN's calls through ctypes. It must not import mscodec."""

import ctypes
import itertools
import struct
import threading
from ctypes import POINTER, byref, c_char_p, c_int32, c_uint32, c_uint64, c_void_p

ANY_CORE, CUBE, VECTOR = 0x43554245, 0x41494343, 0x41415246
LEVEL_0, LEVEL_1 = 0xC000000084000840, 0xC000000084000842
INIT, START, STOP, FINALISE = range(4)
CALLBACK = ctypes.CFUNCTYPE(c_int32, c_uint32, c_void_p, c_uint32)
_RESULTS = {
    **dict.fromkeys(("MsprofSysCycleTime", "MsprofGetHashId", "MsprofStr2Id"), c_uint64),
    **dict.fromkeys(("mstxRangeStartA", "mstxDomainRangeStartA"), c_uint64),
    **dict.fromkeys(("aclprofCreateConfig", "mstxDomainCreateA"), c_void_p),
    **dict.fromkeys(("MsprofId2Str", "MsprofGetPath"), c_char_p),
    "MsprofCheckOpSwitch": ctypes.c_bool,
}
#: Each family of calls comes from the library that has it in CANN.
_HOMES = {
    "Msprof": "profapi",
    "Init": "profapi",
    "rt": "runtime",
    "aclprof": "msprofiler",
    "aclrt": "acl_rt",
    "acl": "ascendcl",
    "mstx": "ms_tools_ext",
}


class Cann:
    def __init__(self, library=None):
        self._library, self._stubs, self._callbacks = library, itertools.count(4096), []

    def __getattr__(self, name):
        home = next(home for prefix, home in _HOMES.items() if name.startswith(prefix))
        function = (self._library or ctypes.CDLL(f"lib{home}.so"))[name]
        function.restype = _RESULTS.get(name, c_int32)

        def call(*values):
            return function(*(c_uint64(v) if isinstance(v, int) else v for v in values))

        setattr(self, name, call)
        return call

    def out(self, name, *values):
        """The result of a call that must succeed. `...` stands for its place."""
        result = c_uint64()
        code = getattr(self, name)(*(byref(result) if v is ... else v for v in values))
        assert code == 0, (name, code)
        return result.value

    def stream(self):
        return self.out("rtStreamCreate", ..., 0)

    def binary(self, data=b"not ELF", magic=VECTOR):
        return self.out("rtDevBinaryRegister", byref(Binary(magic, 0, data, len(data))), ...)

    def kernel(self, name=b"add", *binary):
        stub = next(self._stubs)
        assert self.rtFunctionRegister(self.binary(*binary), stub, b"stub", name, 0) == 0
        return stub

    def launch(self, stub, stream=None, blocks=8):
        return self.rtKernelLaunch(stub, blocks, b"args", 4, None, stream)

    def reported_launch(self, stub, name, stream=None):
        begin = self.MsprofSysCycleTime()
        assert self.launch(stub, stream) == 0
        end, key = self.MsprofSysCycleTime(), self.MsprofGetHashId(name, len(name))
        head = 0x5A5A, 10000
        thread = threading.get_native_id()
        self.MsprofReportApi(0, struct.pack("<HHIIIQQQ", *head, 5, thread, 0, begin, end, key))
        node = struct.pack("<HHIIIQQIQI16x", *head, 0, thread, 0, end, key, 2, key, 8)
        self.MsprofReportCompactInfo(0, node, 64)

    def config(self, bits, *devices):
        ids = devices or (0,)
        return self.aclprofCreateConfig((c_uint32 * len(ids))(*ids), len(ids), 0xFF, None, bits)

    def listen(self):
        """A list that gets each command's number, word and devices."""
        commands = []

        def on_command(kind, data, size):
            assert (kind, size) == (1, 5424)
            word, _, count, *ids, model, number = struct.unpack(
                "<QQ67I", ctypes.string_at(data, 284)
            )
            assert model == 2**32 - 1
            commands.append((number, word, ids[:count]))
            return 0

        self._callbacks.append(CALLBACK(on_command))
        for _ in range(2):  # a repeat counts once
            assert self.MsprofRegisterCallback(8, self._callbacks[-1]) == 0
        return commands


class Binary(ctypes.Structure):
    _fields_ = ("magic", c_uint32), ("version", c_uint32), ("data", c_char_p), ("size", c_uint64)


GET_SLOTS = ctypes.CFUNCTYPE(c_int32, c_uint32, POINTER(c_void_p), POINTER(c_uint32))


def elf(symbols, meta=(), local=()):
    """An ELF64 file with these functions. `meta` has a symbol's tags, each with a u32."""
    strings = bytearray(b"\0")

    def string(text):
        strings.extend(text.encode() + b"\0")
        return len(strings) - len(text.encode()) - 1

    table = bytes(24) + b"".join(
        struct.pack("<IBBHQQ", string(name), 0x02 if name in local else 0x12, 0, 1, 0, 4)
        for name in (*local, *symbols)
    )
    sections = [(string(".symtab"), 2, table)]
    for symbol, tags in dict(meta).items():
        content = b"".join(struct.pack("<HHI", tag, 4, value) for tag, value in tags.items())
        sections.append((string(f".ascend.meta.{symbol}"), 7, content))
    name = string(".strtab")
    sections.insert(0, (name, 3, bytes(strings)))
    body, heads = b"", bytes(64)
    for name, kind, content in sections:
        heads += struct.pack(
            "<IIQQQQIIQQ", name, kind, 0, 0, 64 + len(body), len(content), 1, 0, 1, 0
        )
        body += content
    head = struct.pack(
        "<16sHHIQQQI6H", b"\x7fELF\2\1\1", 2, 0x1029, 1, 0, 0, 64 + len(body), 0,
        64, 0, 0, 64, len(sections) + 1, 1,
    )  # fmt: skip
    return head + body + heads
