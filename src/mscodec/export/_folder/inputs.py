"""No export writes among a capture's raw files."""

from __future__ import annotations

import os
from pathlib import Path

from mscodec.analysis import Profile
from mscodec.capture._internal import raw_folders
from mscodec.errors import UsageError


def refuse_to_write_into(profile: Profile, *targets: Path, but_beside: bool = False) -> None:
    """`but_beside` allows a capture's folder itself, where only the folders in it are raw."""
    parts = (part for part in profile._ranks.parts if not part.is_lost)
    raw = {Path(os.path.realpath(folder)) for part in parts for folder in raw_folders(part.path)}
    for target in targets:
        real = Path(os.path.realpath(target))
        if inside := raw.intersection([*[real] * (not but_beside), *real.parents]):
            raise UsageError(f"{target} is inside the capture {inside.pop()}: choose another place")
