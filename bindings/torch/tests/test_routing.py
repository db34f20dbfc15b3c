"""What the samples leave out: large tensors, NaN, views, threads, and the switch itself."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext

import pytest
import torch
import torch.nn.functional as F
from support import DEVICE, TOLERANCES, allow_tf32, assert_routed, assert_same, needs_gpu, ran_on_library, rand

import ck_instances


def test_disable_restores_pytorchs_kernels():
    a = rand(8, 8)
    ck_instances.enable()
    a @ a
    assert ran_on_library() == {"mm"}
    ck_instances.disable()
    a @ a
    assert not ck_instances.report()


def test_a_block_brings_back_the_state_before_it():
    with ck_instances.enable():
        with pytest.raises(KeyError), ck_instances.enable():
            raise KeyError
        assert ck_instances.is_enabled()
    assert not ck_instances.is_enabled()


def test_the_report_gives_counts_and_reasons():
    a = rand(8, 8)
    with ck_instances.enable():
        a @ a, a @ a, a.double() @ a.double()
    ours, theirs = (row for row in ck_instances.report() if row.operator == "mm")
    assert ours.calls == 2
    assert ours.instance.startswith("gemm_f32_rrr")
    assert theirs == ("mm", 1, "", "the type is not float32, float16 or bfloat16")
    assert "PyTorch: the type is not" in str(ck_instances.report())


@pytest.mark.parametrize("dtype", TOLERANCES, ids=str)
def test_a_large_copy_is_exact(dtype):
    x = rand(5, 67, 61, 59, dtype=dtype)
    for action in (
        lambda: x.contiguous(memory_format=torch.channels_last),
        lambda: x[1:].permute(3, 1, 0, 2).contiguous(),
    ):
        with ck_instances.enable():
            ours = action()
        assert torch.equal(ours, action())
    assert ran_on_library() == {"copy_"}


@pytest.mark.parametrize("layout", [torch.contiguous_format, torch.channels_last], ids=str)
def test_a_nan_goes_where_it_does_in_pytorch(layout):
    x, w = rand(2, 16, 12, 12).contiguous(memory_format=layout), rand(16, 1, 3, 3)
    x[0, 3, 0, 0] = x[1, 9, 5, 6] = x[1, 9, 6, 6] = torch.nan
    assert_routed(lambda: F.conv2d(x, w, padding=1, groups=16), "convolution")
    with ck_instances.enable():
        ours = F.max_pool2d(x, 3, 2, 1, return_indices=True), F.avg_pool2d(x, 2)
    assert_same(ours, (F.max_pool2d(x, 3, 2, 1, return_indices=True), F.avg_pool2d(x, 2)))


@pytest.mark.parametrize("layout", [torch.contiguous_format, torch.channels_last], ids=str)
@pytest.mark.parametrize("dtype", TOLERANCES, ids=str)
def test_large_broadcasts(dtype, layout):
    x = rand(8, 72, 45, 47, dtype=dtype).contiguous(memory_format=layout)
    channels, images = rand(72, 1, 1, dtype=dtype), rand(8, 1, 1, 1, dtype=dtype)
    assert_routed(
        lambda: (x + channels, images * x, channels.expand_as(x) - x), "add.Tensor", "mul.Tensor", "sub.Tensor"
    )


@pytest.mark.parametrize("layout", [torch.contiguous_format, torch.channels_last], ids=str)
@pytest.mark.parametrize("routed_pass", ["forward", "backward"])
@pytest.mark.parametrize("dtype", TOLERANCES, ids=str)
def test_a_batch_norm_may_change_sides_between_its_passes(dtype, routed_pass, layout):
    x, gradient = (rand(6, 16, 9, 9, dtype=dtype).contiguous(memory_format=layout).requires_grad_() for _ in range(2))

    def step(routed):
        norm = torch.nn.BatchNorm2d(16, device=DEVICE)
        with ck_instances.enable() if routed == "forward" else nullcontext():
            y = norm(x)
        with ck_instances.enable() if routed == "backward" else nullcontext():
            return y, norm.running_var, torch.autograd.grad(y, [x, norm.weight, norm.bias], gradient)

    assert_same(step(routed_pass), step(None), TOLERANCES[dtype])
    assert any("batch_norm" in name for name in ran_on_library())


def test_the_gradient_of_a_padded_average_is_the_same_in_both_layouts():
    x, gradient = rand(2, 8, 6, 6), rand(2, 8, 4, 4)

    def gradient_in(layout):
        leaf = x.clone(memory_format=layout).requires_grad_()
        return torch.autograd.grad(F.avg_pool2d(leaf, 4, 2, 2), leaf, gradient)[0].contiguous()

    theirs = gradient_in(torch.contiguous_format)
    with ck_instances.enable():
        assert_same(gradient_in(torch.channels_last), theirs)
    assert "avg_pool2d_backward" in ran_on_library()


def test_a_beta_of_0_ignores_the_addend():
    a, addend = rand(9, 9), torch.full((9, 9), torch.nan, device=DEVICE)
    assert_routed(lambda: torch.addmm(addend, a, a, beta=0), "addmm")


@pytest.mark.parametrize("offset", [0, 1, 2, 4])
def test_views_that_start_anywhere(offset):
    a = rand(64 * 72 + 8, dtype=torch.bfloat16)[offset:][: 64 * 72].view(64, 72)
    assert_routed(lambda: a[:, :64] @ a[:, 8:].T, "mm")


def test_the_addend_may_be_out():
    a, c = rand(16, 16), rand(16, 16)

    def add_into():
        out = c.clone()
        return torch.addmm(out, a, a, beta=0.5, out=out)

    assert_routed(add_into, "addmm.out")


@pytest.mark.parametrize(
    "action",
    [
        lambda: torch.mm(rand(2, 3), rand(4, 2)),
        lambda: torch.mm(rand(2, 3), rand(3, 2, dtype=torch.bfloat16)),
        lambda: torch.bmm(rand(2, 3, 3), rand(3, 3, 3)),
        lambda: torch.addmm(rand(5), rand(2, 3), rand(3, 2)),
        lambda: F.conv2d(rand(1, 4, 5, 5), rand(4, 3, 1, 1)),
        lambda: F.conv2d(rand(1, 4, 5, 5), rand(4, 4, 1, 1), rand(3)),
        lambda: F.conv2d(rand(1, 4, 5, 5), rand(4, 1, 7, 7), groups=4),
        lambda: F.max_pool2d(rand(1, 4, 5, 5), 3, padding=2),
    ],
)
def test_errors_are_pytorchs(action):
    with pytest.raises(RuntimeError) as theirs:
        action()
    with pytest.raises(RuntimeError) as ours, ck_instances.enable():
        action()
    assert str(ours.value) == str(theirs.value)


def test_many_threads_at_once():
    matrices = [rand(20 + i % 7, 30) for i in range(64)]

    def products():
        with ThreadPoolExecutor(4) as threads:
            return list(threads.map(lambda a: a @ a.T, matrices))

    assert_routed(products, "mm")


@needs_gpu
def test_the_tf32_flags_are_obeyed():
    a, x, w = rand(256, 256), rand(8, 64, 16, 16), rand(64, 64, 1, 1)
    ck_instances.enable()
    for products, convolutions in (False, True), (True, False):
        allow_tf32(products, convolutions)
        a @ a, F.conv2d(x, w)
        rounds = {row.operator for row in ck_instances.report(reset=True) if "tf32" in row.instance}
        assert rounds == {"mm" if products else "convolution"}


@needs_gpu
def test_work_goes_to_the_current_stream():
    a = rand(512, 512, dtype=torch.bfloat16)

    def behind_a_delay():
        stream = torch.cuda.Stream()
        b = torch.zeros_like(a)
        torch.cuda.synchronize()
        with torch.cuda.stream(stream):
            torch.cuda._sleep(50_000_000)
            product = a @ b.copy_(a)
        stream.synchronize()
        return product

    assert_routed(behind_a_delay, "mm")
