"""The lines of a workload such as profiler/workloads/attention.txt, in torch.ops.ck and in PyTorch.

Tensors lie as batch, position, head, column. On a GPU the peer is cuDNN, and each side is a graph that goes round more
copies of its operands than the cache holds. A line with one query is also timed from shuffled pages.
"""

from collections.abc import Callable
from functools import partial

import torch
import torch.nn.functional as F
from timing import DEVICE, Contender, as_graph, measure_workloads, race
from torch.nn.attention import SDPBackend, sdpa_kernel

TYPES = {"f16": torch.float16, "bf16": torch.bfloat16, "f32": torch.float32}
ROTATED_BYTES, PAGE_SIZE = 200e6, 16


def ways_of(flags: dict[str, str]) -> tuple[list[Callable[[], object]], int]:
    """PyTorch's, ours, and perhaps ours from pages; and their bytes."""
    batch, heads, kv_heads, q_len, kv_len, size = (
        int(flags[name]) for name in ("batch", "heads", "kv-heads", "q-len", "kv-len", "head-dim")
    )
    q, k, v = (
        torch.empty(batch, length, count, size, device=DEVICE, dtype=TYPES[flags["dtype"]]).uniform_(-1, 1)
        for length, count in ((q_len, heads), (kv_len, kv_heads), (kv_len, kv_heads))
    )
    dense, causal = [tensor.transpose(1, 2) for tensor in (q, k, v)], "causal" in flags
    bias = None
    if "bias-strides" in flags:
        sizes, strides = (batch, heads, q_len, kv_len), [int(stride) for stride in flags["bias-strides"].split(",")]
        span = 1 + sum((length - 1) * stride for length, stride in zip(sizes, strides, strict=True))
        bias = q.new_empty(span).uniform_(-1, 1).as_strided(sizes, strides)
    ways: list[Callable[[], object]] = [
        lambda: F.scaled_dot_product_attention(
            dense[0], dense[1], dense[2], bias, is_causal=causal, enable_gqa=heads != kv_heads
        ),
        partial(torch.ops.ck.attention, *dense, bias, causal=causal),
    ]
    if q_len == 1 and kv_len % PAGE_SIZE == 0:
        pages = [tensor.view(-1, PAGE_SIZE, kv_heads, size).transpose(1, 2) for tensor in (k, v)]
        table = torch.randperm(len(pages[0]), device=DEVICE, dtype=torch.int32).view(batch, -1)
        lengths = torch.full([batch], kv_len, device=DEVICE, dtype=torch.int32)
        ways.append(partial(torch.ops.ck.attention, dense[0], *pages, bias, kv_lengths=lengths, page_table=table))
    return ways, 2 * (q.nbytes + k.nbytes)


def run_all(steps: tuple[Callable[[], object], ...]) -> None:
    for step in steps:
        step()


def measure(line: str) -> str:
    flags = {setting.partition(" ")[0]: setting.partition(" ")[2] for setting in line.split(" --")[1:]}
    first, size = ways_of(flags)
    copies = [first]
    if DEVICE == "cuda":
        copies += [ways_of(flags)[0] for _ in range(min(int(ROTATED_BYTES / size), 23))]
        copies *= -(-4 // len(copies))
    sides = [Contender(partial(run_all, steps)) for steps in zip(*copies, strict=True)]
    with sdpa_kernel(SDPBackend.CUDNN_ATTENTION if DEVICE == "cuda" else SDPBackend.FLASH_ATTENTION):
        times = race([as_graph(side) for side in sides] if DEVICE == "cuda" else sides, rounds=7)
    theirs, ours, *paged = (time * 1e3 / len(copies) for time in times)
    return f"{ours:10.1f} us  {theirs / ours:5.2f}  {f'paged {ours / paged[0]:4.2f}' if paged else '':10}  {line}"


if __name__ == "__main__":
    measure_workloads(__doc__, measure)
