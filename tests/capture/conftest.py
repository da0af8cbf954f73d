import warnings

import pytest

import mscodec as ms


@pytest.fixture
def quiet():
    """For tests that look at `problems`, and not at the warning."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ms.CaptureWarning)
        yield


@pytest.fixture
def capture_of(tmp_path_factory):
    """Makes a capture of the given slices of one stream, by number, and opens it."""

    def make(stem, slices, *, platform=5, sizes=None, strict=False):
        root = tmp_path_factory.mktemp("capture")
        on_host = "aging" in stem
        data = root / ("host" if on_host else "device_0") / "data"
        data.mkdir(parents=True)
        info = data.with_name("info.json" if on_host else "info.json.0")
        info.write_text(f'{{"platform_version": "{platform}"}}')
        for number, content in (slices if isinstance(slices, dict) else {0: slices}).items():
            (data / f"{stem}.slice_{number}").write_bytes(content)
        for number, size in (sizes or {}).items():
            (data / f"{stem}.slice_{number}.done").write_text(f"filesize:{size}\nstarttime:0\n")
        return ms.Capture(root, strict=strict)

    return make
