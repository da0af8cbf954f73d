"""Captures with samples, packed with `struct` from the format's description."""

import json
import struct

from scenes import EPOCH, Scene, tick

LLC_READ = (0x0, 0x1, 0x2, 0x13, 0x20, 0x22, 0x34, 0x36)
LLC_WRITE = (0x0, 0x1, 0x3, 0x14, 0x21, 0x23, 0x35, 0x37)
#: The device's monotonic clock at time 0.
MONOTONIC = 500 * 10**9


def capture_with(folder, streams, options=None, info=None, devices=(0,), **settings):
    """`streams` has the slices of each file, by its name without the device. None is a lost one."""
    scene = Scene(folder, **settings)
    for scene.device in devices:
        scene.launch(1 + 100 * scene.device, "op", 1)
        scene.run(500, 600, 1)
    path = scene.save()
    for device in devices:
        own = path / f"device_{device}"
        for marker in own.glob("*.done"):
            marker.unlink()
        log = f"clock_monotonic_raw: {MONOTONIC}\ncntvct: {tick(0)}\n"
        (own / f"dev_start.log.{device}").write_text(log)
        for name, changes in (("sample.json", options), (f"info.json.{device}", info)):
            (own / name).write_text(
                json.dumps(json.loads((own / name).read_text()) | (changes or {}))
            )
        for name, slices in streams.items():
            for number, data in enumerate([slices] if isinstance(slices, bytes) else slices):
                if data is not None:
                    (own / "data" / f"{name}.{device}.slice_{number}").write_bytes(data)
    return path


def values(table, *names):
    """Tuples of these columns, or with one name its values. `us` is the time since time 0."""
    columns = [
        [ns and (ns - EPOCH) / 1000 for ns in table["time_ns"].to_pylist()]
        if name == "us"
        else table[name].to_pylist()
        for name in names
    ]
    return columns[0] if len(names) == 1 else list(zip(*columns, strict=True))


def hbm(us, count, event=0, stack=0):
    return struct.pack("<QQII", us, count, event, stack)


def llc(us, counts, cache=0, events=LLC_READ):
    return b"".join(hbm(us, n, event, cache) for n, event in zip(counts, events, strict=False))


def ddr(us, count, event=0, controller=0, master=0xFFFF_FFFF):
    return struct.pack("<5I", us, count, event, controller, master)


def memory(us, hbm_bytes, ddr_bytes=0, event=0):
    return struct.pack("<II8xQQ", us, event, ddr_bytes, hbm_bytes)


def module(us, module_id, size):
    return struct.pack("<I4xQQ", module_id, tick(us * 1000), size)


def pcie(us, *triples):
    numbers = [number for triple in triples for number in triple]
    return struct.pack("<Q4x21I", MONOTONIC + us * 1000, *numbers, *[0] * (21 - len(numbers)))


def soc(us, function, payload, counter=0, die=0):
    head = struct.pack("<HH4xQ", function | counter % 16 << 6 | die << 10, 0x6BD3, tick(us * 1000))
    return (head + payload).ljust(64, b"\0")


def qos(us, *numbers):
    return struct.pack(f"<16xQ{len(numbers)}I", tick(us * 1000), *numbers).ljust(64, b"\0")


def line(us, *numbers):
    seconds, ns = divmod(MONOTONIC + us * 1000, 10**9)
    return f"{seconds}:{ns} {' '.join(map(str, numbers))}\n".encode()
