"""scaled_dot_product_attention with the routing on, and torch.ops.ck.attention against its formula in f64."""

import pytest
import torch
import torch.nn.functional as F
from support import DEVICE, assert_routed, assert_same, needs_gpu, rand
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.attention.bias import causal_lower_right

ck = torch.ops.ck
HALF = torch.float16


def exact(q, k, v, bias=0):
    k, v = (tensor.double().repeat_interleave(q.shape[-3] // k.shape[-3], -3) for tensor in (k, v))
    scores = q.double() @ k.mT / q.shape[-1] ** 0.5 + bias
    return (scores.softmax(-1).nan_to_num() @ v).to(q.dtype), scores.logsumexp(-1).float()


def from_bottom_right(queries, keys, window):
    ahead = torch.arange(keys, device=DEVICE) - torch.arange(keys - queries, keys, device=DEVICE)[:, None]
    return torch.where((ahead <= 0) & (ahead > -window), 0, -torch.inf)


def assert_close(ours, theirs):
    torch.testing.assert_close(ours, theirs, atol=2e-3, rtol=2e-3)


@pytest.mark.skipif(DEVICE != "cpu", reason="it is the CPU's operator")
@pytest.mark.parametrize("mask", ["none", "causal", "boolean", "padding"])
def test_pytorchs_backward_runs_on_our_statistics(mask):
    q, k, v = (rand(2, 70, heads, 24).mul(3).transpose(1, 2).requires_grad_() for heads in (4, 2, 2))
    # The third query sees nothing.
    seen = (rand(70, 70) > 0).index_fill(0, torch.tensor(2), False)
    masks = {"boolean": seen, "padding": torch.where(rand(2, 1, 1, 70) > 0, 0, torch.finfo().min)}

    def step():
        out = F.scaled_dot_product_attention(q, k, v, masks.get(mask), is_causal=mask == "causal", enable_gqa=True)
        return out, torch.autograd.grad(out.square().sum(), (q, k, v))

    assert_routed(step, "_scaled_dot_product_flash_attention_for_cpu", tolerance=1e-5)


@needs_gpu
@pytest.mark.parametrize("causal", [False, True])
@pytest.mark.parametrize("kind", ["flash", "cudnn"])
def test_a_gpus_backward_runs_on_our_statistics(kind, causal):
    q, k, v = (rand(2, 300, heads, 64, dtype=HALF).mul(2).transpose(1, 2).requires_grad_() for heads in (4, 2, 2))

    def step():
        with sdpa_kernel(getattr(SDPBackend, f"{kind.upper()}_ATTENTION")):
            out = F.scaled_dot_product_attention(q, k, v, is_causal=causal, enable_gqa=True)
        return out, torch.autograd.grad(out.square().sum(), (q, k, v))

    assert_routed(step, f"_scaled_dot_product_{kind}_attention", tolerance=2e-3)


@needs_gpu
@pytest.mark.parametrize("kind", ["flash", "cudnn", "efficient"])
def test_each_operator_of_a_gpu_keeps_its_corner_and_its_mask(kind):
    q, k, v = (rand(2, 4, length, 64, dtype=HALF).mul(2) for length in (40, 72, 72))
    mask = causal_lower_right(40, 72) if kind == "flash" else rand(2, 1, 40, 72) > 0

    def step():
        with sdpa_kernel(getattr(SDPBackend, f"{kind.upper()}_ATTENTION")):
            return [F.scaled_dot_product_attention(q, k, v, *given) for given in ([mask], [None, 0, kind != "flash"])]

    assert_routed(step, f"_scaled_dot_product_{kind}_attention")


def test_a_window_and_a_bias():
    q, k, v, bias = (rand(*sizes, dtype=HALF) for sizes in ((2, 6, 9, 32), (2, 2, 7, 32), (2, 2, 7, 16), (6, 1, 7)))
    ours = ck.attention_with_lse(q, k, v, bias, causal=True, bottom_right=True, window=3)
    assert_close(ours, exact(q, k, v, bias + from_bottom_right(9, 7, 3)))
    assert ours[0].transpose(1, 2).is_contiguous()


def test_packed_queries_on_a_paged_cache_with_stale_rows():
    starts, lengths, table = [0, 1, 1, 6], [20, 3, 37], [[4, 1, -1], [0, -1, -1], [5, 2, 3]]
    q, cache = rand(6, 4, 64, dtype=HALF).transpose(0, 1)[None], rand(2, 6, 16, 2, 64, dtype=HALF)
    cache[:, 1, 4:] = cache[:, 3, 5:] = torch.nan
    numbers = (torch.tensor(given, device=DEVICE) for given in (starts, lengths, table))
    options = dict(zip(("q_starts", "kv_lengths", "page_table"), numbers, strict=True))
    ours = ck.attention(q, *cache.transpose(2, 3), causal=True, bottom_right=True, **options)
    for first, end, length, pages in zip(starts, starts[1:], lengths, table, strict=False):
        k, v = cache[:, pages].flatten(1, 2)[:, :length].transpose(1, 2)
        assert_close(
            ours[0, :, first:end], exact(q[0, :, first:end], k, v, from_bottom_right(end - first, length, 99))[0]
        )


def test_what_does_not_fit_is_named():
    q, k = rand(2, 6, 3, 16, dtype=HALF), rand(2, 2, 8, 16, dtype=HALF)
    table = torch.zeros(2, 2, dtype=torch.int32, device=DEVICE)
    for words, arguments, options in [
        ("does not divide heads = 5", (q[:, :5], k, k), {}),
        ("head_dim is 12", (q[..., :12], k[..., :12], k), {}),
        ("page table is too short", (q, k, k), {"page_table": table, "kv_len": 17}),
        ("first axis of k is 1", (q, k[:1], k[:1]), {}),
        ("of one type", (q, k, k.float()), {}),
        ("bias is", (q, k, k, rand(3, 7, dtype=HALF)), {}),
        ("kv_lengths is", (q, k, k), {"kv_lengths": table}),
    ]:
        with pytest.raises(ValueError, match=words):
            ck.attention(*arguments, **options)


def test_a_norm_adds_its_residual():
    x, residual, weight = rand(2, 3, 40), rand(2, 3, 40), rand(40)
    assert_same(ck.add_rms_norm(x, residual, weight, 0.5), (F.rms_norm(x + residual, [40], weight, 0.5), x + residual))


def test_they_can_be_compiled():
    q, k = rand(2, 4, 5, 16, dtype=HALF), rand(2, 2, 7, 16, dtype=HALF)
    checks = "test_schema", "test_faketensor"
    torch.library.opcheck(ck.attention.default, (q, k, k), {"causal": True}, test_utils=checks)
    torch.library.opcheck(ck.attention_with_lse.default, (q, k, k), test_utils=checks)
    torch.library.opcheck(ck.add_rms_norm.default, (q, q, q[0, 0, 0]), test_utils=checks)
