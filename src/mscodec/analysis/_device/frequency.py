"""The cores' clock, which the chip lowers to save power."""

from __future__ import annotations

import numpy as np

from mscodec._columns import Array, Lists, take
from mscodec.analysis._reading.reader import Reader
from mscodec.capture._internal import number
from mscodec.records import PowerHistory, PowerSample


class CoreFrequency:
    """In MHz: `nominal`, and from each of `ticks` on, the value in `mhz`."""

    def __init__(self, reader: Reader, device: int) -> None:
        chip = reader.capture.devices[device]._chip
        self.nominal = max(float(number(chip.get("aic_frequency")) or 0), 0)
        samples = [np.zeros(0, PowerSample.dtype)]
        for stream in reader.streams(PowerHistory, device):
            for view in reader.views(stream, PowerHistory):
                records = PowerHistory.view(view)
                is_frequency = (records["kind"] == 0) | (stream.tag == "lpmFreqConv")
                samples.append(
                    Lists.from_slots(records["samples"], records["count"] * is_frequency).values
                )
        ticks, mhz = (np.concatenate([s[name] for s in samples]) for name in ("timestamp", "value"))
        order = np.argsort(ticks, kind="stable")[: None if mhz.all() else 0]  # none if any is 0
        self.ticks, self.mhz = ticks[order], mhz[order].astype(np.float64)

    def at(self, ticks: Array) -> Array:
        return take(self.mhz, np.searchsorted(self.ticks, ticks, "right") - 1, self.nominal)
