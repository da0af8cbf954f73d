"""Capture folders: finding them, reading their streams, names and clocks, and writing them."""

import sys

from mscodec.capture._capture import Capture
from mscodec.capture._discovery.places import find_captures
from mscodec.capture._metadata.clock import Clock
from mscodec.capture._metadata.folder import Folder
from mscodec.capture._problems import Problem
from mscodec.capture._streams.stream import Stream
from mscodec.capture._writing.settings import CaptureSettings
from mscodec.capture._writing.writer import CaptureWriter

__all__ = [
    "Capture",
    "CaptureSettings",
    "CaptureWriter",
    "Clock",
    "Folder",
    "Problem",
    "Stream",
    "find_captures",
]

# Pickles of earlier releases name these modules.
sys.modules[f"{__name__}._clock"] = sys.modules[Clock.__module__]
sys.modules[f"{__name__}._settings"] = sys.modules[CaptureSettings.__module__]
