from __future__ import annotations

import re
import shlex
import signal
from pathlib import Path
from typing import Any

import click

from mscodec.cli import _options
from mscodec.cli._check import show_findings
from mscodec.cli._terminal import say
from mscodec.runner import link_flags, run_program


def _for_a_shell(word: str) -> str:
    """`$(...)` keeps quotes, so letters outside ASCII get none, unlike in `shlex.join`."""
    plain = re.sub(r"[^\x00-\x7f]", "", word)
    return word if shlex.quote(plain) == plain else shlex.quote(word)


def _print_link_flags(ctx: click.Context, option: click.Parameter, is_wanted: bool) -> None:
    if is_wanted:
        click.echo(" ".join(map(_for_a_shell, link_flags())))
        ctx.exit()


def _devices(ctx: click.Context, option: click.Parameter, text: str) -> int | list[int]:
    try:
        return [int(part) for part in text.split(",") if part] if "," in text else int(text)
    except ValueError:
        raise click.BadParameter(f"{text!r} is neither a count nor ids such as 0,3") from None


def _durations(ctx: click.Context, option: click.Parameter, texts: list[str]) -> dict[str, Any]:
    """As the keywords of `run_program`."""
    keywords: dict[str, Any] = {"durations_ns": {}}
    for text in texts:
        name, has_name, number = text.rpartition("=")
        try:
            if has_name:
                keywords["durations_ns"][name] = int(number)
            else:
                keywords["duration_ns"] = int(number)
        except ValueError:
            raise click.BadParameter(f"{text!r} is neither like 1500 nor like add=1500") from None
    return keywords


@click.command("run", context_settings={"allow_interspersed_args": False})
@click.argument("program", metavar="-- PROGRAM [ARGUMENT]...", nargs=-1, required=True)
@_options.output(metavar="DIR", help="The folder for the captures.")
@click.option(
    "--chip",
    type=click.Choice(["910B", "950"], case_sensitive=False),
    metavar="910B|950",
    default="910B",
    show_default=True,
    help="The chip to imitate.",
)
@click.option(
    "--level",
    type=click.IntRange(0, 1),
    default=1,
    show_default=True,
    help="0 asks launchers for names and times; 1 also for types and shapes.",
)
@click.option(
    "--devices",
    metavar="COUNT|IDS",
    default="1",
    show_default=True,
    callback=_devices,
    help="A count, or ids with a comma: 0,3 or 3,",
)
@click.option(
    "--duration-ns",
    "durations",
    metavar="[NAME=]NS",
    multiple=True,
    callback=_durations,
    help="How long kernels take, or those of a name. Repeatable.  [default: 10000]",
)
@click.option(
    "--calls",
    type=click.Choice(["acl", "runtime"]),
    multiple=True,
    help="Record this layer's own calls too. Repeatable.",
)
@click.option(
    "--strict", is_flag=True, help="Exit with 1 after an error of check, or a warning of the run."
)
@click.option(
    "--print-link-flags",
    is_flag=True,
    is_eager=True,
    expose_value=False,
    callback=_print_link_flags,
    help="Print the flags that build a program without CANN, and exit.",
)
def command(
    program: tuple[str, ...], output: Path, durations: dict[str, Any], strict: bool, **options: Any
) -> None:
    """Run a native launcher on the fake NPU, and check its captures. Exit as the program did."""
    result = run_program(program, output, forward_signals=True, **durations, **options)
    code = result.exit_code
    if code < 0:
        say(f"the program was ended by signal {-code} ({signal.strsignal(-code)})")
        code = 128 - code  # as a shell has it
    for capture, report in zip(result.captures, result.check["captures"], strict=True):
        show_findings({**report, "capture": output / capture.name}, err=True)
    for warning in result.warnings:
        say(f"warning: {warning}")
    click.get_current_context().exit(code or int(strict and not result.ok))
