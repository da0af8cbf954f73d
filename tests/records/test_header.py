"""mscodec.h, compiled as C, as C++ and through Cython, exchanges records with Python."""

import ctypes
import json
import os
import random
import re
import runpy
import shlex
import shutil
import struct
import subprocess
import sys
from pathlib import Path

import pytest
from records.generators import class_of, keywords, random_values
from records.reference import STRUCTS

import mscodec as ms
from mscodec.testing import RECORD_CLASSES

from support import DATA, ROOT

STRICT = ["-Wall", "-Wextra", "-Wconversion", "-pedantic", "-Werror"]
COMPILERS = {
    "c": [*shlex.split(os.environ.get("CC", "cc")), "-xc", "-std=c11"],
    "c++": [*shlex.split(os.environ.get("CXX", "c++")), "-xc++", "-std=c++11"],
}
ENUMS = [v for v in vars(ms.records).values() if hasattr(v, "__members__")]


def c_name(name):
    return "mscodec_" + "_".join(re.findall("[A-Z][a-z0-9]*", name)).lower()


def leaves(ref, values, path="r->"):
    """Each number of a record, by the C expression that names it. Floats are their bits."""
    for slot in ref.slots:
        for name, _, _ in slot.bits:
            yield path + name, values[name], False
        if slot.name not in values:
            continue
        value = values[slot.name]
        is_list = slot.is_array or slot.type in ("raw", "text")
        for i, item in enumerate(value) if is_list else [(None, value)]:
            place = path + slot.name + ("" if i is None else f"[{i}]")
            if slot.type == "tensor":
                parts = ["tensor_type", "format", "data_type", *(f"shape[{d}]" for d in range(8))]
                yield from ((f"{place}.{p}", n, False) for p, n in zip(parts, item, strict=True))
            elif slot.type in STRUCTS:
                yield from leaves(STRUCTS[slot.type], item, place + ".")
            else:
                yield place, item, slot.type


def statements(ref, values):
    """For each number: C that sets it, and C that is true if it has its value."""
    for place, value, kind in leaves(ref, values):
        if kind == "f64":
            bits = f"{struct.unpack('<Q', struct.pack('<d', value))[0]}u"
            yield f"{place} = from_bits({bits})", f"to_bits({place}) == {bits}"
        else:
            number = f"(char){value}" if kind == "text" else f"{value}u"
            number = f"({value + 1} - 1)" if value < 0 else number
            number = str(value) if kind in ("i32", "i64") and value >= 0 else number
            yield f"{place} = {number}", f"{place} == {number}"


VALUES = {name: random_values(random.Random(name), ref) for name, ref in STRUCTS.items()}
SOURCE = """
#include "mscodec.h"
#include "mscodec.h"
#ifdef __cplusplus
extern "C" {
#endif
double from_bits(uint64_t bits) { double x; memcpy(&x, &bits, 8); return x; }
uint64_t to_bits(double x) { uint64_t bits; memcpy(&bits, &x, 8); return bits; }
uint64_t hash(const char *name, size_t size, int is_signed) {
    return is_signed ? mscodec_hash_name_signed(name, size) : mscodec_hash_name(name, size);
}
uint32_t length(int count) { return MSCODEC_DATA_LEN(mscodec_tensor_info, tensors, count); }
%s
#ifdef __cplusplus
}
#endif
"""


def functions():
    for cls in RECORD_CLASSES:
        name = c_name(cls.__name__)
        yield f"void init_{cls.__name__}({name} *r) {{ mscodec_init{name[7:]}(r); }}"
    for name, ref in STRUCTS.items():
        sets, tests = zip(*statements(ref, VALUES[name]), strict=True)
        yield f"void write_{name}({c_name(name)} *r) {{ init_{name}(r); {'; '.join(sets)}; }}"
        yield f"int read_{name}(const {c_name(name)} *r) {{ return {' && '.join(tests)}; }}"
    for enum in ENUMS:
        members = ", ".join(f"{c_name(enum.__name__)}_{n}".upper() for n in enum.__members__)
        yield f"uint64_t values_{enum.__name__}[] = {{{members}}};"


@pytest.fixture(scope="module", params=COMPILERS)
def library(request, tmp_path_factory):
    command = COMPILERS[request.param]
    if not shutil.which(command[0]) and not os.environ.get("CI"):
        pytest.skip(f"needs {command[0]}")
    folder = tmp_path_factory.mktemp("header")
    (folder / "use").write_text(SOURCE % "\n".join(functions()))
    arguments = [*STRICT, "-shared", "-fPIC", "-I", ms.get_include(), "use", "-o", "use.so"]
    done = subprocess.run([*command, *arguments], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[:5000]
    return ctypes.CDLL(str(folder / "use.so"))


def written(function, size):
    """The bytes that C writes, at an odd address and over garbage, with none past their end."""
    memory = ctypes.create_string_buffer(b"\xee" * (size + 9))
    function(ctypes.byref(memory, 1))
    assert memory.raw[size + 1 : -1] == b"\xee" * 8
    return memory.raw[1 : size + 1]


def test_a_new_record_has_the_same_bytes(library):
    for cls in RECORD_CLASSES:
        assert written(library[f"init_{cls.__name__}"], cls.record_size) == cls().pack(), cls


def test_python_reads_what_c_writes(library):
    for name, ref in STRUCTS.items():
        expected = ref.pack(VALUES[name])
        memory = ctypes.create_string_buffer(len(expected))
        library[f"write_{name}"](memory)
        assert class_of(ref).unpack(memory.raw).pack() == expected, name


def test_c_reads_what_python_writes(library):
    for name, ref in STRUCTS.items():
        data = class_of(ref)(**keywords(ref, VALUES[name])).pack()
        assert library[f"read_{name}"](data), name
        assert not library[f"read_{name}"](bytes(byte ^ 0xFF for byte in data)), name


def test_the_enumerations(library):
    for enum in ENUMS:
        values = (ctypes.c_uint64 * len(enum.__members__)).in_dll(
            library, f"values_{enum.__name__}"
        )
        assert list(values) == list(enum.__members__.values())


def test_the_hash_gives_the_vendor_s_ids(library):
    library.hash.restype = ctypes.c_uint64
    for vector in json.loads((DATA / "hash_vectors.json").read_text())["vectors"]:
        name = bytes.fromhex(vector["hex"])
        found = [library.hash(name, ctypes.c_size_t(len(name)), signed) for signed in (0, 1)]
        assert found == [int(vector["unsigned_char"]), int(vector["signed_char"])]


def test_the_length_of_a_growing_record(library):
    assert [library.length(count) for count in (0, 1, 5)] == [12, 56, 232]


def test_a_struct_that_is_not_packed_does_not_compile():
    text = Path(ms.get_include(), "mscodec.h").read_text().replace("(packed, ", "(")
    command = [*COMPILERS["c"], "-fsyntax-only", "-"]
    done = subprocess.run(command, input=text, capture_output=True, text=True)
    assert "mscodec_node_basic_info has a wrong size" in done.stderr


def test_the_files_are_what_make_header_writes():
    for path, content in runpy.run_path(ROOT / "tools" / "header.py")["files"]().items():
        assert path.read_text() == content, f"run `make header` to renew {path.name}"


def test_the_examples_of_the_manual(tmp_path):
    pytest.importorskip("Cython")
    blocks = dict(re.findall(r"```(c|cython)\n(.*?)```", (ROOT / "docs/c.md").read_text(), re.S))
    (tmp_path / "add.c").write_text(blocks["c"])
    (tmp_path / "fast.pyx").write_text(blocks["cython"])
    flags = {"CFLAGS": f"-O0 -I{ms.get_include()}", "PYTHONPATH": str(Path(ms.__path__[0]).parent)}

    def run(*command):
        environment = os.environ | flags
        return subprocess.run(command, cwd=tmp_path, env=environment, check=True, stdout=-1).stdout

    run(*COMPILERS["c"], *STRICT, "-I", ms.get_include(), "add.c", "-o", "add")
    tensor = ms.Tensor((8, 128), ms.DataType.FLOAT16)
    assert ms.unpack(run("./add")) == ms.TensorInfo(op_name=ms.hash_name("Add"), tensors=[tensor])
    run(sys.executable, "-m", "Cython.Build.Cythonize", "-i", "fast.pyx")
    code = "import fast, sys; sys.stdout.buffer.write(fast.describe(b'Add', 24))"
    node = ms.NodeBasicInfo(op_name=ms.hash_name("Add"), block_dim=24)
    assert ms.unpack(run(sys.executable, "-c", code)) == node
