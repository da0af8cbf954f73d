"""Switchboard: keeps the switch word, and sends each change to the listeners."""

from __future__ import annotations

from collections.abc import Callable

from mscodec._arguments import wrong_type
from mscodec._locks import new_lock


class Switchboard:
    def __init__(self, word: int) -> None:
        #: Hold it to change other state together with the word.
        self.lock = new_lock()
        self._word = word
        self._listeners: dict[object, Callable[[int], object]] = {}

    def announce(self, word: int) -> None:
        """Call every listener, even if one raises. The first error is raised at the end."""
        errors = []
        with self.lock:
            self._word = word
            for listener in self._listeners.copy().values():
                try:
                    listener(self._word)  # an earlier listener may have announced a newer word
                except Exception as error:
                    errors.append(error)
        if errors:
            raise errors[0]

    def subscribe(self, listener: Callable[[int], object]) -> Callable[[], None]:
        if not callable(listener):
            raise wrong_type("listener", "a function", listener)
        key = object()

        def unsubscribe() -> None:
            self._listeners.pop(key, None)

        with self.lock:
            self._listeners[key] = listener
            try:
                listener(self._word)
            except BaseException:
                unsubscribe()
                raise
        return unsubscribe
