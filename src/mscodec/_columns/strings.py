"""Names as int32 codes, until they are written."""

from __future__ import annotations

from collections.abc import Callable, Iterable

import numpy as np

from mscodec._columns.arrays import Array
from mscodec._columns.gather import put, take
from mscodec._columns.interning import intern_rows
from mscodec._columns.pool import TextPool
from mscodec._columns.search import KeyIndex

_EMPTY_NAME = 2**64 - 1
#: The hashes that need no line in a dictionary.
NO_NAMES = (0, _EMPTY_NAME)


class Strings:
    """The texts of one capture. Equal texts have equal codes, and -1 means no text.

    `dictionary` comes in blocks: bytes, the hashes in them, and where each one's name lies.
    """

    def __init__(self, dictionary: Iterable[tuple[bytes, Array, Array]] = ()) -> None:
        self.texts = TextPool()
        #: Whether `names` has met a hash that the dictionary lacks.
        self.has_missed = False
        hashes, codes = [np.zeros(0, np.uint64)], [np.zeros(0, np.int32)]
        for data, keys, bounds in dictionary:
            hashes.append(keys)
            codes.append(self.texts.add_pieces(data, bounds))
        self._hashes, self._hash_codes = KeyIndex(np.concatenate(hashes)), np.concatenate(codes)

    @property
    def has_dictionary(self) -> bool:
        return bool(len(self._hash_codes))

    def code(self, text: str | None) -> int:
        return int(self.codes([text])[0])

    def codes(self, texts: Iterable[str | None]) -> Array:
        return self.texts.add(list(texts))

    def labels(self, label: Callable[..., str | None], *columns: Array) -> Array:
        """The code of `label(*row)` for each row. `label` is called once per distinct row."""
        rows, first = intern_rows(*columns)
        return take(self.codes(map(label, *(column[first].tolist() for column in columns))), rows)

    def known_names(self, hashes: Array) -> Array:
        """-1 for a hash that the dictionary lacks."""
        return take(self._hash_codes, self._hashes.find(hashes))

    def names(self, hashes: Array) -> Array:
        """If the dictionary lacks a hash, its name is that hash in decimal."""
        codes = self.known_names(hashes)
        if np.count_nonzero(unknown := (codes < 0) & (hashes != 0)):
            self.has_missed = True
            codes[unknown] = self.labels(_without_a_line, hashes[unknown])
        return codes

    def name(self, key: int) -> str | None:
        return self.text(self.names(np.array([key], np.uint64))[0])

    def test(self, codes: Array, predicate: Callable[[str], bool]) -> Array:
        rows, first = intern_rows(codes)
        texts = self.texts
        answers = [code >= 0 and predicate(texts[code]) for code in codes[first].tolist()]
        return take(np.array(answers, bool), rows, False)

    def start_with(self, codes: Array, prefix: str) -> Array:
        return self.texts.have_edge(np.ascontiguousarray(codes, np.int32), prefix, False)

    def end_with(self, codes: Array, suffix: str) -> Array:
        return self.texts.have_edge(np.ascontiguousarray(codes, np.int32), suffix, True)

    def in_use(self, codes: Array) -> tuple[Array, Array]:
        """The place of each code among the distinct ones, or -1; and those, as they first come."""
        first = put(
            len(self.texts), codes := np.ascontiguousarray(codes, np.int32), keep_first=True
        )
        used = take(codes, np.sort(first[first >= 0]))
        return take(put(len(first), used), codes), used

    def among(self, codes: Array, *texts: str) -> Array:
        result = np.zeros(len(codes), bool)
        for code in map(self.texts.find, texts):
            if code >= 0:
                result |= codes == code
        return result

    def text(self, code: int) -> str | None:
        return self.texts[code] if code >= 0 else None


def _without_a_line(key: int) -> str:
    return "" if key == _EMPTY_NAME else str(key)
