"""The lines of workloads such as profiler/workloads/gemm-llm.txt and moe.txt, in torch.ops.ck and in PyTorch, on a GPU.

Each side is a graph that goes round more copies of its operands than the cache holds. Beside packed weights, PyTorch
multiplies the same sizes in bf16.
"""

from collections.abc import Callable
from typing import NamedTuple

import torch
import torch.nn.functional as F
from timing import Contender, as_graph, measure_workloads, race

import ck_instances

BF16, F8 = torch.bfloat16, torch.float8_e4m3fn
ROTATED_BYTES = 200e6
ck = torch.ops.ck


class Pair(NamedTuple):
    ours: Callable[[], object]
    theirs: Callable[[], object]
    size: int  # the bytes that ours must move


def rand(*sizes: int, dtype: torch.dtype = BF16) -> torch.Tensor:
    if not dtype.is_floating_point:
        return torch.randint(256, sizes, device="cuda", dtype=torch.uint8).view(dtype)
    return torch.empty(sizes, device="cuda", dtype=BF16).uniform_(-1, 1).to(dtype)


def packed(flags: dict[str, str], m: int, n: int, k: int) -> Pair:
    kind, groups = flags["b-dtype"], k // (int(flags["group-size"]) or k)
    codes = rand(n, k // 2, dtype=torch.uint8) if kind == "i4" else rand(n, k, dtype=F8 if kind == "f8" else torch.int8)
    zero_points = rand(n, groups, dtype=torch.int8) >> 4 if "zero-points" in flags else None
    layer = ck_instances.QuantisedLinear(
        codes, rand(n, groups) / 16, zero_points, format="plain", weights=kind, in_features=k
    )
    x, dense = rand(m, k), rand(n, k)
    size = codes.nbytes + n * groups * (4 if zero_points is None else 5) // 2 + 2 * m * (n + k)
    return Pair(lambda: layer(x), lambda: F.linear(x, dense), size)


def scaled(flags: dict[str, str], m: int, n: int, k: int) -> Pair:
    dtype = F8 if flags["dtype"] == "f8" else torch.int8
    x, w, by_blocks = rand(m, k, dtype=dtype), rand(n, k, dtype=dtype), "block-scales" in flags
    x_scales = rand(k // 128 if by_blocks else 1, m, dtype=torch.float32).mT.abs()
    w_scales = rand(*((-(-n // 128), k // 128) if by_blocks else (n, 1)), dtype=torch.float32).abs()
    ours = ck.block_scaled_linear if by_blocks else ck.scaled_linear

    def theirs() -> torch.Tensor:
        # For int8 it has only the product, with no scales.
        return (
            torch._scaled_mm(x, w.mT, x_scales, w_scales.mT, out_dtype=BF16) if dtype == F8 else torch._int_mm(x, w.mT)
        )

    return Pair(lambda: ours(x, w, x_scales, w_scales, BF16), theirs, x.nbytes + w.nbytes + 2 * m * n)


def with_gate(sums: torch.Tensor) -> torch.Tensor:
    half = sums.shape[-1] // 2
    return F.silu(sums[:, :half]) * sums[:, half:]


def gated(m: int, n: int, k: int) -> Pair:
    x, w = rand(m, k), rand(n, k)
    return Pair(lambda: ck.gated_linear(x, w), lambda: with_gate(F.linear(x, w)), x.nbytes + w.nbytes + m * n)


def moe(tokens: int, experts: int, topk: int, hidden: int, inner: int) -> Pair:
    x, up, down = rand(tokens, hidden), rand(experts, 2 * inner, hidden), rand(experts, hidden, inner)
    factors, ids = torch.rand(tokens, experts, device="cuda").topk(topk)
    narrow_ids, narrow_factors, numbers = ids.int(), factors.to(BF16), torch.arange(experts, device="cuda")

    def theirs() -> torch.Tensor:
        chosen, choices = ids.view(-1).sort()
        ends = torch.searchsorted(chosen, numbers, right=True, out_int32=True)
        rows = torch._grouped_mm(with_gate(torch._grouped_mm(x[choices // topk], up.mT, ends)), down.mT, ends)
        by_token = torch.empty_like(rows).index_copy_(0, choices, rows).view(tokens, topk, hidden)
        return torch.bmm(narrow_factors.unsqueeze(1), by_token)

    size = len(set(ids.view(-1).tolist())) * (up[0].nbytes + down[0].nbytes) + 2 * x.nbytes
    return Pair(lambda: ck.moe(x, narrow_ids, factors, up, down), theirs, size)


def pair_of(line: str) -> Pair:
    command, *settings = line.split(" --")
    flags = {setting.partition(" ")[0]: setting.partition(" ")[2] for setting in settings}
    if command == "moe":
        return moe(*(int(flags[name]) for name in ("tokens", "experts", "topk", "hidden", "inner")))
    sizes = [int(flags[name]) for name in "mnk"]
    return gated(*sizes) if "gated" in flags else (packed if "b-dtype" in flags else scaled)(flags, *sizes)


def measure(line: str) -> str:
    pairs = [pair_of(line)]
    pairs += [pair_of(line) for _ in range(min(int(ROTATED_BYTES / pairs[0].size), 23))]
    pairs *= -(-8 // len(pairs))
    sides = [Contender(lambda: [pair.ours() for pair in pairs]), Contender(lambda: [pair.theirs() for pair in pairs])]
    ours, theirs = (time * 1e3 / len(pairs) for time in race([as_graph(side) for side in sides], rounds=7))
    return f"{ours:8.1f} us  {pairs[0].size / ours / 1e6:5.2f} TB/s  {theirs / ours:5.2f}  {line}"


if __name__ == "__main__":
    measure_workloads(__doc__, measure)
