"""What ran where: as a table, and as a workload for ckProfiler."""

import atexit
import os
from collections import Counter
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from ck_instances import _switch
from ck_instances._library import control


class _Outcome(NamedTuple):
    operator: str
    instance: str
    line: str
    reason: str


def _all_outcomes() -> Counter[_Outcome]:
    texts, counts = control.outcomes()
    fields = len(_Outcome._fields)
    return Counter({_Outcome(*texts[i * fields : (i + 1) * fields]): count for i, count in enumerate(counts)})


_already_reported: Counter[_Outcome] = Counter()


class Row(NamedTuple):
    """The library's has an instance, and PyTorch's a reason. A backward convolution counts once for each gradient."""

    operator: str
    calls: int
    instance: str
    reason: str


class Report(list[Row]):
    """It prints as a table."""

    def __repr__(self) -> str:
        width = max((len(row.operator) for row in self), default=0)
        rows = (f"{row.calls:>9}  {row.operator:{width}}  {row.instance or 'PyTorch: ' + row.reason}" for row in self)
        return "\n".join(rows) or "No routed operator has run."


def report(*, reset: bool = False) -> Report:
    """Says what has run where, and why if on PyTorch's kernel. With `reset`, the next one counts from here."""
    outcomes = _all_outcomes() - _already_reported
    if reset:
        _already_reported.update(outcomes)
    calls: Counter[tuple[str, str, str]] = Counter()
    for outcome, count in outcomes.items():
        calls[outcome.operator, outcome.instance, outcome.reason] += count
    rows = (Row(operator, count, instance, reason) for (operator, instance, reason), count in calls.items())
    return Report(sorted(rows, key=lambda row: (row.operator, -row.calls)))


class Recording:
    """As a context manager, it enables the routing and records only its block."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._before = _already_reported.copy()
        self._is_open = True
        self._enabled = ExitStack()
        self._write()
        _switch.when_disabled.append(self._close)
        atexit.register(self._close)

    def __enter__(self) -> None:
        self._before = _all_outcomes()
        if not _switch.is_enabled():
            self._enabled.enter_context(_switch.enable())

    def __exit__(self, *exception: object) -> None:
        with self._enabled:
            self._close()

    def _close(self) -> None:
        atexit.unregister(self._close)
        if self._is_open:
            self._is_open = False
            self._write()

    def _write(self) -> None:
        lines: Counter[str] = Counter()
        for outcome, count in (_all_outcomes() - self._before).items():
            if outcome.line:
                lines[outcome.line] += count
        self._path.write_text("".join(f"{line} --count {count}\n" for line, count in lines.most_common()))


def record(path: str | os.PathLike[str]) -> Recording:
    """Writes the problems that the library has run as a workload for ckProfiler, with their counts.

    The file is written at once, and again when the routing is disabled or the process ends.
    """
    return Recording(Path(path).absolute())
