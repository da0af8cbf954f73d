from __future__ import annotations

import codecs
import io
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any

import click

from mscodec._output import whole_file
from mscodec.capture._internal import pack_lines
from mscodec.cli import _terminal
from mscodec.errors import FieldError


@click.command("pack")
@click.argument("file", type=click.File("rb"), default="-")
@click.option("-o", "--output", type=click.Path(path_type=Path), help="Write this file.")
def command(file: Any, output: Path | None) -> None:
    """Turn the JSON Lines of `dump` back into bytes. A bad line means no output at all."""
    if output is None and sys.stdout.isatty():
        raise click.UsageError("records are binary: redirect the output, or give -o FILE")
    source = str(getattr(file, "name", "<stdin>"))
    buffered = file if hasattr(file, "peek") else io.BufferedReader(file)
    # PowerShell redirects as UTF-16.
    wide = buffered.peek(2)[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
    if not buffered.peek(1):  # as when the command before it in a pipe has failed
        if output and output.is_file() and output.stat().st_size:
            raise FieldError(f"{source} is empty, so {output} is left as it is")
        _terminal.say(f"warning: {source} is empty")
    text = io.TextIOWrapper(buffered, "utf-16" if wide else "utf-8-sig")
    try:
        if output:
            with whole_file(output) as target:
                target.writelines(pack_lines(text, source))
            return
        with tempfile.SpooledTemporaryFile(16 << 20) as spool:
            for data in pack_lines(text, source):
                spool.write(data)
            spool.seek(0)
            shutil.copyfileobj(spool, sys.stdout.buffer)
    except UnicodeError as error:
        raise FieldError(f"{source} is not UTF-8 text, as `dump` writes it: {error}") from None
    finally:
        text.detach()
