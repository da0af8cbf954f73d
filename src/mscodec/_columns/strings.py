"""Names as int32 codes, until they are written."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from itertools import filterfalse
from typing import Any

import numpy as np

from mscodec._columns.arrays import Array
from mscodec._columns.gather import take
from mscodec._columns.interning import intern_rows
from mscodec._columns.search import KeyIndex
from mscodec._locks import new_lock

_EMPTY_NAME = 2**64 - 1
#: The hashes that need no line in a dictionary.
NO_NAMES = (0, _EMPTY_NAME)


class Strings:
    """The texts of one capture. Equal texts have equal codes, and -1 means no text."""

    def __init__(self, names: Mapping[int, str]) -> None:
        self._names = names
        self._lock = new_lock()
        self.texts = list(dict.fromkeys(names.values()))
        self._codes: dict[str | None, int] = {None: -1}
        self._codes.update(zip(self.texts, range(len(self.texts)), strict=True))
        self._hashes = KeyIndex(np.fromiter(names, np.uint64, len(names)))
        self._hash_codes = np.fromiter(map(self._codes.get, names.values()), np.int32, len(names))

    def code(self, text: str | None) -> int:
        return int(self.codes([text])[0])

    def codes(self, texts: Iterable[str | None]) -> Array:
        texts, known = list(texts), self._codes
        with self._lock:
            new: list[Any] = list(filterfalse(known.__contains__, dict.fromkeys(texts)))
            self.texts += new
            known.update(zip(new, range(len(self.texts) - len(new), len(self.texts)), strict=True))
        return np.fromiter(map(known.__getitem__, texts), np.int32, len(texts))

    def labels(self, label: Callable[..., str | None], *columns: Array) -> Array:
        """The code of `label(*row)` for each row. `label` is called once per distinct row."""
        rows, first = intern_rows(*columns)
        return take(self.codes(map(label, *(column[first].tolist() for column in columns))), rows)

    def name(self, key: int) -> str | None:
        """The name of a hash. If the dictionary lacks it, that is the hash in decimal."""
        found = self._names.get(key)
        if found is not None or key == 0:
            return found
        return "" if key == _EMPTY_NAME else str(key)

    def names(self, hashes: Array) -> Array:
        codes = take(self._hash_codes, self._hashes.find(hashes))
        if np.count_nonzero(unknown := (codes < 0) & (hashes != 0)):
            codes[unknown] = self.labels(self.name, hashes[unknown])
        return codes

    def test(self, codes: Array, predicate: Callable[[str], bool]) -> Array:
        rows, first = intern_rows(codes)
        texts = self.texts
        answers = [code >= 0 and predicate(texts[code]) for code in codes[first].tolist()]
        return take(np.array(answers, bool), rows, False)

    def among(self, codes: Array, *texts: str) -> Array:
        result = np.zeros(len(codes), bool)
        for text in texts:
            if text in self._codes:
                result |= codes == self._codes[text]
        return result

    def text(self, code: int) -> str | None:
        return self.texts[code] if code >= 0 else None
