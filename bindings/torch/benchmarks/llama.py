"""Eight layers of Llama-3-8B's size in bf16, in eager PyTorch and on torch.ops.ck. Decoding sees 1,024 cached keys.

On the CPU, the layers are far smaller. With int4, PyTorch multiplies the same weights in bf16.
"""

import argparse
from collections.abc import Callable
from functools import partial

import torch
import torch.nn.functional as F
from timing import DEVICE, Contender, as_graph, race, relative_error

import ck_instances

WIDTH, INNER, DEPTH, PREFILL = (4096, 14336, 8, 2048) if DEVICE == "cuda" else (512, 640, 2, 64)
HEAD, GROUP, EPSILON = 128, 128, 1e-5
HEADS, KV_HEADS = WIDTH // HEAD, WIDTH // HEAD // 4
ck = torch.ops.ck


def rand(*sizes: int) -> torch.Tensor:
    return torch.empty(sizes, device=DEVICE, dtype=torch.bfloat16).uniform_(-1, 1)


class Linear:
    """The same weights for both sides."""

    def __init__(self, n: int, k: int, is_int4: bool, gate: str = "none") -> None:
        codes = torch.randint(-7, 8, (n, k), device=DEVICE, dtype=torch.int8)
        scales = rand(n, k // GROUP).abs() / (4 * k**0.5)
        self.weight = codes * scales.repeat_interleave(GROUP, 1)
        self.ours: Callable[[torch.Tensor], torch.Tensor] = partial(
            ck.linear if gate == "none" else ck.gated_linear, weight=self.weight
        )
        if is_int4:
            pairs = (codes[:, 0::2] & 15 | codes[:, 1::2] << 4).view(torch.uint8)
            self.ours = ck_instances.QuantisedLinear(pairs, scales, format="plain", in_features=k, gate=gate)


class Layer:
    def __init__(self, cached_batch: int, is_int4: bool) -> None:
        self.qkv, self.out = Linear(WIDTH * 3 // 2, WIDTH, is_int4), Linear(WIDTH, WIDTH, is_int4)
        self.up, self.down = Linear(2 * INNER, WIDTH, is_int4, "silu"), Linear(WIDTH, INNER, is_int4)
        self.gain = rand(WIDTH) / 4 + 1
        self.cache = rand(2, cached_batch, KV_HEADS, 1024, HEAD) if cached_batch > 0 else None

    def heads_of(self, qkv: torch.Tensor) -> list[torch.Tensor]:
        heads = qkv.view(len(qkv), -1, HEAD)
        heads = heads.transpose(0, 1)[None] if self.cache is None else heads[:, :, None]
        q, k, v = heads.split_with_sizes([HEADS, KV_HEADS, KV_HEADS], 1)
        return [q, k, v] if self.cache is None else [q, *self.cache]


def eager(layers: list[Layer], x: torch.Tensor) -> torch.Tensor:
    for layer in layers:
        q, k, v = layer.heads_of(F.linear(F.rms_norm(x, [WIDTH], layer.gain, EPSILON), layer.qkv.weight))
        y = F.scaled_dot_product_attention(q, k, v, is_causal=layer.cache is None, enable_gqa=True)
        x = x + F.linear(y.transpose(1, 2).reshape(-1, WIDTH), layer.out.weight)
        gate, value = F.linear(F.rms_norm(x, [WIDTH], layer.gain, EPSILON), layer.up.weight).chunk(2, -1)
        x = x + F.linear(F.silu(gate) * value, layer.down.weight)
    return x


def fused(layers: list[Layer], x: torch.Tensor) -> torch.Tensor:
    update = torch.zeros_like(x)
    for layer in layers:
        normed, x = ck.add_rms_norm(update, x, layer.gain, EPSILON)
        y = ck.attention(*layer.heads_of(layer.qkv.ours(normed)), causal=layer.cache is None)
        normed, x = ck.add_rms_norm(layer.out.ours(y.transpose(1, 2).reshape(-1, WIDTH)), x, layer.gain, EPSILON)
        update = layer.down.ours(layer.up.ours(normed))
    return x + update


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=9)
    rounds = parser.parse_args().rounds
    print("  eager_ms   ours_ms  speed-up  from graphs: ours_ms  speed-up    error")
    for name, rows, decodes, is_int4 in [
        ("decoding at batch 1", 1, True, False),
        ("decoding at batch 32", 32, True, False),
        (f"a prefill of {PREFILL}", PREFILL, False, False),
        ("decoding at batch 1, int4", 1, True, True),
    ]:
        layers, x = [Layer(rows if decodes else 0, is_int4) for _ in range(DEPTH)], rand(rows, WIDTH)
        sides = [Contender(partial(way, layers, x)) for way in (eager, fused)]
        theirs, ours = race(sides, rounds)
        graphs = race([as_graph(side) for side in sides], rounds) if DEVICE == "cuda" else [torch.nan] * 2
        error = relative_error(fused(layers, x), eager(layers, x))
        replayed = f"{graphs[1]:22.3f}{graphs[0] / graphs[1]:10.3f}"
        print(f"{theirs:10.3f}{ours:10.3f}{theirs / ours:10.3f}{replayed}{error:9.1e}  {name}")


if __name__ == "__main__":
    main()
