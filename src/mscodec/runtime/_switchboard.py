"""Passes the switch word on to those who listen."""

from __future__ import annotations

import threading
from collections.abc import Callable


class Switchboard:
    def __init__(self) -> None:
        self._word: int | None = None
        self._listeners: dict[object, Callable[[int], object]] = {}
        self._lock = threading.RLock()

    def announce(self, word: int) -> None:
        with self._lock:
            self._word = word
            for listener in self._listeners.copy().values():
                listener(word)

    def subscribe(self, listener: Callable[[int], object]) -> Callable[[], None]:
        key = object()

        def unsubscribe() -> None:
            self._listeners.pop(key, None)

        with self._lock:
            if self._word is not None:
                listener(self._word)
            self._listeners[key] = listener
        return unsubscribe
