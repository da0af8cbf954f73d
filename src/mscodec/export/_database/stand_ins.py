"""Away from the raw data, small files stand in for a capture's info.json."""

from __future__ import annotations

import json
from pathlib import Path

from mscodec.analysis._internal import Analysis
from mscodec.capture._internal import STAND_IN
from mscodec.export._folder.drafts import Drafts


def stand_in_files(analysis: Analysis, folder: Path) -> dict[str, Path]:
    return {name: folder / name for name in map(_name, analysis.reader.devices or [-1])}


def write_stand_ins(analysis: Analysis, paths: dict[str, Path], drafts: Drafts) -> None:
    """The clients take the rank from them, and the advisor the cores' number and frequency."""
    from mscodec.export._database.session import device_ranks, host_uid

    for device, rank in device_ranks(analysis).items():
        if path := paths.get(_name(device)):
            info = {**STAND_IN, "rank_id": rank, "hostUid": host_uid(analysis)}
            own = analysis.capture.devices[device].info if device >= 0 else {}
            if "DeviceInfo" in own:
                info["DeviceInfo"] = own["DeviceInfo"]
            with drafts.open(path) as file:
                file.write(json.dumps(info).encode())


def _name(device: int) -> str:
    return "host/info.json" if device < 0 else f"device_{device}/info.json.{device}"
