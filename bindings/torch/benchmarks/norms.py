"""The lines of a workload such as profiler/workloads/norm.txt as PyTorch's operators, with the routing off and on."""

import argparse
import statistics
from collections.abc import Callable
from pathlib import Path

import torch
import torch.nn.functional as F
from timing import DEVICE, Contender, race

TYPES = {"f16": torch.float16, "bf16": torch.bfloat16, "f32": torch.float32}


def norm_of(flags: dict[str, str], x: torch.Tensor) -> Callable[[], object]:
    weight, bias = (torch.rand(x.shape[-1], device=DEVICE).to(x.dtype) for _ in range(2))
    if flags["kind"] in ("group", "batch"):
        x = x.movedim(-1, 1)
    forward: Callable[[], torch.Tensor] = {
        "layer": lambda: F.layer_norm(x, weight.shape, weight, bias),
        "rms": lambda: F.rms_norm(x, list(weight.shape), weight),
        "group": lambda: F.group_norm(x, int(flags["groups"]), weight, bias),
        "batch": lambda: F.batch_norm(x, None, None, weight, bias, training=True),
    }[flags["kind"]]
    if flags["dir"] == "fwd":
        return forward
    inputs = [tensor.requires_grad_() for tensor in (x, weight, bias)]
    y, gradient = forward(), torch.rand_like(x)
    return lambda: torch.autograd.grad(y, inputs, gradient, retain_graph=True)


def call_of(line: str) -> Callable[[], object]:
    command, *words = line.split()
    flags = {name.removeprefix("--"): value for name, value in zip(words[::2], words[1::2], strict=True)}
    x = torch.rand([int(length) for length in flags["shape"].split(",")], device=DEVICE).to(TYPES[flags["dtype"]])
    if command == "norm":
        return norm_of(flags, x)
    axes = [int(axis) for axis in flags["axes"].split(",")]
    if command == "softmax":
        return lambda: x.softmax(axes[0])
    return lambda: getattr(x, {"max": "amax", "min": "amin"}.get(flags["op"], flags["op"]))(axes)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workload", type=Path)
    speed_ups = []
    for line in parser.parse_args().workload.read_text().splitlines():
        if line.strip() and not line.startswith("#"):
            call = call_of(line)
            theirs, ours = race([Contender(call), Contender(call, is_routed=True)], rounds=5)
            speed_ups.append(theirs / ours)
            print(f"{theirs:8.3f} ms  {speed_ups[-1]:5.2f}  {line}", flush=True)
    print(f"# geometric mean {statistics.geometric_mean(speed_ups):.2f}, lowest {min(speed_ups):.2f}")


if __name__ == "__main__":
    main()
