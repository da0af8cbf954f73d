"""Writing the communication files of either layout, with nothing else beside them."""

import json
from pathlib import Path

from mscodec.export import _communication as c
from mscodec.export._exporting import export
from mscodec.export._format import Format


def _write(profile, folder, write, *names):
    format = Format(
        "communication",
        lambda target: Path("*"),
        lambda analysis, target: c.communication_files(analysis, Path(), *names),
        lambda analysis, paths, drafts, options: write(analysis, paths, drafts),
    )
    (outcome,) = export(profile, folder, format, force=False)
    return {path.name: path for path in outcome.files}


def plain_files(profile, folder):
    return _write(profile, folder, c.write_communication)


def torch_files(profile, folder):
    return _write(profile, folder, c.write_torch_communication, *c.JSON_FILES, c.TORCH_ANALYSIS)


def read_json(path):
    """Strictly: in UTF-8, and with no key twice."""

    def once(pairs):
        assert len(dict(pairs)) == len(pairs)
        return dict(pairs)

    return json.loads(path.read_text("utf-8"), object_pairs_hook=once)
