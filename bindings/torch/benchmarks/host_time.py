"""The host's microseconds for a call from Python, with the routing off and on. The kernels are too short to count."""

import statistics
import time
from collections.abc import Callable

import torch
import torch.nn.functional as F
from timing import DEVICE, Contender, wait

import ck_instances


def rand(*sizes: int) -> torch.Tensor:
    layout = torch.channels_last if len(sizes) == 4 else torch.contiguous_format
    return torch.randn(sizes, device=DEVICE).to(torch.bfloat16, memory_format=layout)


def calls() -> dict[str, Callable[[], object]]:
    a, batch, bias, long = rand(128, 128), rand(4, 64, 64), rand(128), rand(64, 16384)
    x, w, depthwise, large = rand(2, 64, 14, 14), rand(64, 64, 3, 3), rand(64, 1, 3, 3), rand(1024, 1024)
    out, wide = torch.empty_like(a), a.double()
    mean, variance, gain, row = rand(64), rand(64).abs(), rand(64), rand(1024)
    geometry = [1, 1], [1, 1], [1, 1], False, [0, 0], 1, [True, True, False]
    return {
        "mm": lambda: torch.mm(a, a),
        "mm, long K": lambda: torch.mm(long, long.T),
        "addmm": lambda: torch.addmm(bias, a, a),
        "bmm": lambda: torch.bmm(batch, batch),
        "convolution": lambda: F.conv2d(x, w, padding=1),
        "depthwise": lambda: F.conv2d(x, depthwise, padding=1, groups=64),
        "convolution_backward": lambda: torch.ops.aten.convolution_backward.default(x, x, w, None, *geometry),
        "max_pool2d": lambda: F.max_pool2d(x, 3, 2, 1),
        "avg_pool2d": lambda: F.avg_pool2d(x, 2),
        "batch_norm": lambda: F.batch_norm(x, mean, variance, gain, gain, training=True),
        "batch_norm, inference": lambda: F.batch_norm(x, mean, variance, gain, gain),
        "layer_norm": lambda: F.layer_norm(a, [128], bias, bias),
        "softmax": lambda: a.softmax(1),
        "sum": lambda: a.sum(0),
        "a broadcast": lambda: large * row,
        "a small add": lambda: a + a,
        "contiguous": lambda: large.T.contiguous(),
        "a small copy": lambda: out.copy_(a),
        "mm in f64": lambda: torch.mm(wide, wide),
    }


def microseconds(contender: Contender, repeats: int = 100) -> float:
    with contender.routing():
        contender.step()
        wait()
        start = time.perf_counter()
        for _ in range(repeats):
            contender.step()
        return (time.perf_counter() - start) / repeats * 1e6


def main() -> None:
    torch.backends.cudnn.benchmark = True
    for name, call in calls().items():
        rounds = [(microseconds(Contender(call)), microseconds(Contender(call, is_routed=True))) for _ in range(21)]
        off, on = map(statistics.median, zip(*rounds, strict=True))
        where = "the library" if any(row.instance for row in ck_instances.report(reset=True)) else "PyTorch"
        print(f"{name:22} off {off:5.1f}  on {on:5.1f}  {on - off:+5.1f}  on {where}")


if __name__ == "__main__":
    main()
