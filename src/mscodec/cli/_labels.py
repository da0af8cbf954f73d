"""Short labels for the rows of a table. Different names never get the same label."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise


def shortened(names: Sequence[str], width: int) -> list[str]:
    """Cut the middle out of each long name, unless two names would then look the same."""
    half = (width - 3) // 2
    short = {n: n if len(n) <= width else f"{n[:half]}...{n[-half:]}" for n in names}
    uses = Counter(short.values())
    return [short[name] if uses[short[name]] == 1 else name for name in names]


def narrowed(names: Sequence[str], width: int) -> list[str]:
    """The same, but names that would look alike keep the place where they begin to differ."""
    short = dict(zip(names, shortened(names, width), strict=True))
    shared: Counter[str] = Counter()
    for pair in pairwise(sorted(name for name in short if len(short[name]) > width)):
        same = next((at for at, (a, b) in enumerate(zip(*pair, strict=False)) if a != b), width)
        shared |= Counter(dict.fromkeys(pair, same + 1))
    third = (width - 6) // 3
    for name, length in shared.items():
        start = max(length - third // 2, third)
        short[name] = f"{name[:third]}...{name[start : start + third]}...{name[-third:]}"
    uses = Counter(short.values())
    return [short[name] if uses[short[name]] == 1 else name for name in names]


def distinct_parts(paths: Sequence[str]) -> list[str]:
    """Of each path, the folders from the first difference until the path is unique."""
    split = [tuple(path.split("/")) for path in paths]
    uses = Counter(parts[:end] for parts in split for end in range(1, len(parts) + 1))
    first = sum(uses[split[0][:end]] == len(split) for end in range(1, min(map(len, split))))

    def label(parts: tuple[str, ...]) -> str:
        ends = range(first + 1, len(parts))
        return "/".join(parts[first : next((e for e in ends if uses[parts[:e]] == 1), None)])

    return list(map(label, split))
