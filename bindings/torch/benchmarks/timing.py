"""Times several ways to do the same, in alternation, since a GPU's clock wanders."""

import argparse
import statistics
import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import NamedTuple

import torch

import ck_instances

DEVICE = ck_instances.device_type


class Contender(NamedTuple):
    step: Callable[[], object]
    is_routed: bool = False

    def routing(self) -> AbstractContextManager[None]:
        return ck_instances.enable() if self.is_routed else nullcontext()


def wait() -> None:
    if DEVICE == "cuda":
        torch.cuda.synchronize()


def seconds_of(step: Callable[[], object], repeats: int) -> float:
    wait()
    start = time.perf_counter()
    for _ in range(repeats):
        step()
    wait()
    return (time.perf_counter() - start) / repeats


def race(contenders: Sequence[Contender], rounds: int, round_seconds: float = 0.01) -> list[float]:
    """The median milliseconds of each step, from the first call until the device has finished."""
    repeats = 1
    for contender in contenders:
        with contender.routing():
            contender.step()
            repeats = max(repeats, round(round_seconds / seconds_of(contender.step, 1)))
    times: list[list[float]] = [[] for _ in contenders]
    for _ in range(rounds):
        for contender, own in zip(contenders, times, strict=True):
            with contender.routing():
                own.append(seconds_of(contender.step, repeats))
    return [statistics.median(own) * 1e3 for own in times]


def as_graph(contender: Contender) -> Contender:
    """The same kernels with no time on the host."""
    with contender.routing():
        contender.step()
    graph = torch.cuda.CUDAGraph()
    # torch.cuda.graph() would also collect garbage and empty the allocator's cache, which takes longer than the race.
    wait()
    with contender.routing(), torch.cuda.stream(torch.cuda.Stream()):
        graph.capture_begin()
        contender.step()
        graph.capture_end()
    return Contender(graph.replay)


def relative_error(ours: torch.Tensor, theirs: torch.Tensor) -> float:
    return float((ours.float() - theirs.float()).norm() / theirs.float().norm())


def measure_workloads(description: str | None, measure: Callable[[str], str]) -> None:
    """Prints what it gives for each line of the files on the command line."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("workloads", type=Path, nargs="+")
    for workload in parser.parse_args().workloads:
        for line in workload.read_text(encoding="utf-8-sig").splitlines():
            if line.strip() and not line.startswith("#"):
                print(measure(line), flush=True)
                # The memory of a graph is not reused until then.
                torch.cuda.empty_cache()
