"""The operators for inference engines, against dequantising in f64."""

import pytest
import torch
import torch.nn.functional as F
from support import DEVICE, assert_same, needs_gpu, rand

import ck_instances

ck = torch.ops.ck
F8, BF16 = torch.float8_e4m3fn, torch.bfloat16
N, K, GROUP = 208, 384, 64


def words(values, bits, axis, order=None):
    """Neighbours along the axis in an int32, the first in its low bits."""
    items = values.long().movedim(axis, -1).unflatten(-1, (-1, 32 // bits)) % 2**bits
    items = items[..., order] if order else items
    return (items << torch.arange(0, 32, bits, device=DEVICE)).sum(-1).int().movedim(-1, axis).contiguous()


def checkpoint(format, bits, dtype, reordered=False, sizes=(N, K)):
    """Its tensors, and the weights that they stand for."""
    *leading, k = sizes
    q, z = (torch.randint(2**bits, (*leading, length), device=DEVICE) for length in (k, k // GROUP))
    s = (rand(*leading, k // GROUP) / 2**bits).to(dtype)
    groups = (torch.randperm(k, device=DEVICE) if reordered else torch.arange(k, device=DEVICE)) // GROUP
    exact = (q - z[..., groups]).double() * s[..., groups].double()
    middle, awq = 2 ** (bits - 1), [0, 2, 4, 6, 1, 3, 5, 7]
    signed = (q - middle).char()
    nibbles = (signed[..., ::2] & 15 | signed[..., 1::2] << 4).view(torch.uint8)
    tensors = {
        "plain": lambda: (signed if bits == 8 else nibbles, s, (z - middle).char()),
        "gptq": lambda: (words(q.mT, bits, -2), s.mT, words(z.mT - 1, bits, -1)),
        "gptq_v2": lambda: (words(q.mT, bits, -2), s.mT, words(z.mT, bits, -1)),
        "awq": lambda: (words(q.mT, bits, -1, awq), s.mT, words(z.mT, bits, -1, awq)),
        "compressed_tensors": lambda: (words(q, bits, -1), s, words(z, bits, -2)),
    }[format]()
    return (*tensors, groups.int()), exact


def gated(sums):
    gate, other = sums.chunk(2, -1)
    return F.silu(gate) * other


def spread(scales, like, rows=128):
    return scales.repeat_interleave(rows, -2).repeat_interleave(128, -1)[..., : like.shape[-2], : like.shape[-1]]


def block_scaled(*sizes):
    codes = (rand(*sizes) * 448).to(F8)
    scales = rand(*sizes[:-2], -(-sizes[-2] // 128), -(-sizes[-1] // 128)) / 448
    return codes, scales, codes.double() * spread(scales, codes)


FORMATS = [(name, bits) for name in ("plain", "gptq", "gptq_v2", "compressed_tensors") for bits in (4, 8)]


@pytest.mark.parametrize(("format", "bits"), [*FORMATS, ("awq", 4)])
@pytest.mark.parametrize(("dtype", "reordered", "gate"), [(torch.float16, True, "none"), (BF16, False, "silu")])
def test_module_reads_each_format(format, bits, dtype, reordered, gate):
    tensors, exact = checkpoint(format, bits, dtype, reordered)
    x, bias = rand(3, 7, K, dtype=dtype), rand(N, dtype=dtype)
    layer = ck_instances.QuantisedLinear(*tensors, bias, format=format, weights=f"i{bits}", in_features=K, gate=gate)
    sums = F.linear(x.double(), exact, bias.double())
    assert_same(layer(x), (sums if gate == "none" else gated(sums)).to(dtype))
    assert layer.reordered == reordered
    assert layer(x[:0]).shape == (0, 7, N if gate == "none" else N // 2)


def test_block_scales():
    x, scales = ck.quantise(rand(70, K, dtype=BF16), F8, 128)
    weight, weight_scales, exact = block_scaled(N, K)
    expected = F.linear(x.double() * spread(scales, x, rows=1), exact)
    assert_same(ck.block_scaled_linear(x, weight, scales, weight_scales, BF16), expected.to(BF16))


@pytest.mark.parametrize("narrow", [F8, torch.int8], ids=str)
@pytest.mark.parametrize("dtype", [torch.float16, BF16], ids=str)
def test_scales_for_rows_and_columns(narrow, dtype):
    given = rand(70, K, dtype=dtype)
    (x, scales), (weight, weight_scales) = ck.quantise(given, narrow), ck.quantise(rand(N, K), narrow)
    torch.testing.assert_close(x.float() * scales, given.float(), rtol=2**-4 if narrow == F8 else 0, atol=1 / 253)
    expected = F.linear(x.double() * scales, weight.double() * weight_scales)
    assert_same(ck.scaled_linear(x, weight, scales, weight_scales, dtype), expected.to(dtype), 1.6e-2)


def test_rows_of_experts():
    x, weight, ends = rand(50, K, dtype=BF16), rand(4, N, K, dtype=BF16), torch.tensor([0, 33, 33, 50], device=DEVICE)
    expected = torch.cat([F.linear(x[:33].double(), weight[1].double()), F.linear(x[33:].double(), weight[3].double())])
    assert_same(ck.gated_linear(x, weight, ends=ends), gated(expected).to(BF16))


def exact_layer(x, ids, factors, up, down):
    known = (ids >= 0) & (ids < len(up))
    inner = gated(torch.einsum("th,tcnh->tcn", x.double(), up.double()[ids * known]))
    return torch.einsum("tci,tchi,tc->th", inner, down.double()[ids * known], factors.double() * known).to(x.dtype)


def layer_inputs():
    return rand(19, 256, dtype=BF16) / 4, torch.randint(-1, 6, (19, 2), device=DEVICE), rand(19, 2)


@pytest.mark.parametrize("kind", ["bf16", "f8", "i4"])
def test_layer_of_experts(kind):
    inputs, sizes = layer_inputs(), [(5, 256, 256), (5, 256, 128)]
    if kind == "bf16":
        exact = [rand(*own, dtype=BF16) for own in sizes]
        result = ck.moe(*inputs, *exact)
    elif kind == "f8":
        codes, scales, exact = zip(*(block_scaled(*own) for own in sizes), strict=True)
        result = ck.moe(*inputs, *codes, "silu", *scales)
    else:
        files, exact = zip(*(checkpoint("awq", 4, BF16, sizes=own) for own in sizes), strict=True)
        packed = [
            ck.pack_weights(*own[:3], format="awq", weights="i4", in_features=k, dtype=BF16, gated=k == 256)
            for own, k in zip(files, (256, 128), strict=True)
        ]
        result = ck.moe(*inputs, *packed, weights="i4", inner=128, group_size=GROUP)
    expected = exact_layer(*inputs, *exact).double()
    assert (result - expected).norm() < (0.08 if kind == "f8" else 0.01) * expected.norm()


@needs_gpu
def test_a_graph_replays_with_new_routing():
    (x, ids, factors), weights = layer_inputs(), (rand(5, 256, 256, dtype=BF16), rand(5, 256, 128, dtype=BF16))
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        result = ck.moe(x, ids, factors, *weights)
    for routing in (torch.randint_like(ids, 5), torch.full_like(ids, 3)):
        ids.copy_(routing)
        graph.replay()
        assert_same(result, exact_layer(x, ids, factors, *weights))
        assert torch.equal(result, ck.moe(x, ids, factors, *weights))


def test_errors_name_their_cause():
    (codes, scales, zero_points, groups), _ = checkpoint("gptq", 4, BF16)
    weight, weight_scales, _ = block_scaled(N, K)
    x, x_scales = ck.quantise(rand(4, K), F8, 128)

    def layer(*tensors, k=K):
        return ck_instances.QuantisedLinear(*tensors, format="gptq", in_features=k)

    for cause, action in {
        "5 groups, which do not divide": lambda: layer(codes, scales[:5]),
        "group_size is 96": lambda: layer(codes, scales[:4]),
        r"zero_points is Int \[6, 25\] but must be Int \[6, 26\]": lambda: layer(codes, scales, zero_points[:, 1:]),
        "each of the 6 groups 64 times": lambda: layer(codes, scales, None, groups // 2),
        "packed for torch.bfloat16": lambda: layer(codes, scales)(rand(2, K, dtype=torch.float16)),
        "weight_scales is": lambda: ck.block_scaled_linear(x, weight, x_scales, weight_scales.mT, BF16),
        "the gate is 'relu'": lambda: ck.gated_linear(rand(2, K, dtype=BF16), rand(N, K, dtype=BF16), gate="relu"),
    }.items():
        with pytest.raises(ValueError, match=cause):
            action()


def test_opcheck():
    (codes, scales, zero_points, _), _ = checkpoint("gptq", 4, BF16)
    packing = {"format": "gptq", "weights": "i4", "in_features": K, "dtype": BF16}
    x, packed = rand(9, K, dtype=BF16), ck.pack_weights(codes, scales, zero_points, **packing)
    narrow, narrow_scales = ck.quantise(x, torch.int8)
    for op, arguments, options in [
        (ck.pack_weights, (codes, scales, zero_points), packing),
        (ck.quantised_linear, (x, packed), {"weights": "i4", "out_features": N, "group_size": GROUP}),
        (ck.gated_linear, (x, rand(N, K, dtype=BF16)), {}),
        (ck.quantise, (x, torch.int8, 128), {}),
        (ck.scaled_linear, (narrow, narrow, narrow_scales, narrow_scales, BF16), {}),
        (ck.moe, (*layer_inputs(), rand(5, 256, 256, dtype=BF16), rand(5, 256, 128, dtype=BF16)), {}),
    ]:
        torch.library.opcheck(op, arguments, options)
