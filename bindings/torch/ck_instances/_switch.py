"""Turns the routing on and off."""

import os
from collections.abc import Callable
from dataclasses import dataclass

from ck_instances._library import control


@dataclass(frozen=True)
class _State:
    is_enabled: bool = False
    tunes: bool = False


_state = _State()

when_disabled: list[Callable[[], None]] = []
"""Each is called once, and dropped."""


def _change_to(state: _State) -> None:
    global _state
    control.set_enabled(state.is_enabled, state.tunes)
    _state = state
    while when_disabled and not state.is_enabled:
        when_disabled.pop()()


class Enabled:
    """As a context manager, it brings back the state from before enable()."""

    def __init__(self, before: _State) -> None:
        self._before = before

    def __enter__(self) -> None:
        pass

    def __exit__(self, *exception: object) -> None:
        _change_to(self._before)


def enable(*, tune: bool = False, tuning_file: str | os.PathLike[str] | None = None) -> Enabled:
    """Routes PyTorch's operators to the library, in all threads. None of them may be running an operator meanwhile.

    With `tune`, each new problem is timed on first use, unless a graph is being captured. Winners are read from
    `tuning_file` and added to it, from now on. By default that is the file which CK_TUNING_DB names.
    """
    if tuning_file is not None:
        control.use_tuning_file(os.fspath(tuning_file))
    enabled = Enabled(_state)
    _change_to(_State(is_enabled=True, tunes=tune))
    return enabled


def disable() -> None:
    """Brings PyTorch's own kernels back."""
    _change_to(_State())


def is_enabled() -> bool:
    return _state.is_enabled
