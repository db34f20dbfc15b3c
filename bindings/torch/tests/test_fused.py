"""torch.ops.ck, against the same from PyTorch's operators in f64."""

import pytest
import torch
import torch.nn.functional as F
from support import DEVICE, TOLERANCES, assert_same, ran_on_library, rand

ACTIVATIONS = {
    "none": lambda x: x,
    "relu": F.relu,
    "clamp": F.relu6,
    "leaky_relu": F.leaky_relu,
    "gelu": F.gelu,
    "fast_gelu": lambda x: F.gelu(x, approximate="tanh"),
    "silu": F.silu,
    "hardswish": F.hardswish,
    "sigmoid": F.sigmoid,
    "tanh": F.tanh,
}
each_activation = pytest.mark.parametrize("activation", ACTIVATIONS)
each_type = pytest.mark.parametrize("dtype", TOLERANCES, ids=str)


def linear_arguments(dtype=torch.float32):
    return [rand(*sizes, dtype=dtype) for sizes in [(3, 21, 40), (56, 40), (56,), (3, 21, 56)]]


def convolution_arguments(dtype=torch.float32, layout=torch.channels_last):
    x, w, bias, residual = (rand(*sizes, dtype=dtype) for sizes in [(2, 16, 9, 9), (24, 8, 3, 3), (24,), (2, 24, 5, 5)])
    return [x.contiguous(memory_format=layout), w, bias, residual]


GEOMETRY = {"stride": [2], "padding": [1, 1], "groups": 2}


@each_activation
@each_type
def test_linear(activation, dtype):
    arguments = linear_arguments(dtype)
    x, w, bias, residual = (tensor.double() for tensor in arguments)
    expected = ACTIVATIONS[activation](F.linear(x, w, bias) + residual)
    assert_same(torch.ops.ck.linear(*arguments, activation), expected.to(dtype))
    assert ran_on_library() == {"ck.linear"}
    torch.testing.assert_close(torch.ops.ck.linear(x, w, bias, residual, activation), expected)


@each_activation
@each_type
@pytest.mark.parametrize("layout", [torch.contiguous_format, torch.channels_last], ids=str)
def test_convolution(activation, dtype, layout):
    arguments = convolution_arguments(dtype, layout)
    x, w, bias, residual = (tensor.double() for tensor in arguments)
    expected = ACTIVATIONS[activation](F.conv2d(x, w, bias, 2, 1, groups=2) + residual)
    assert_same(torch.ops.ck.convolution(*arguments, activation, **GEOMETRY), expected.to(dtype, memory_format=layout))
    assert ran_on_library() == {"ck.convolution"}


@pytest.mark.parametrize("requires_grad", [False, True])
@pytest.mark.parametrize("count", [2, 3, 4])
def test_opcheck(requires_grad, count):
    for op, arguments, options in (
        (torch.ops.ck.linear.default, linear_arguments(), {}),
        (torch.ops.ck.convolution.default, convolution_arguments(), GEOMETRY),
    ):
        tensors = tuple(tensor.requires_grad_(requires_grad) for tensor in arguments[:count])
        results = torch.library.opcheck(op, tensors, {"activation": "gelu", **options})
        assert set(results.values()) == {"SUCCESS"}


def test_gradients():
    arguments = [tensor.requires_grad_() for tensor in linear_arguments()]
    x, w, bias, residual = arguments
    ours = torch.autograd.grad(torch.ops.ck.linear(*arguments, "silu").sum(), arguments)
    assert_same(ours, torch.autograd.grad(F.silu(F.linear(x, w, bias) + residual).sum(), arguments))


def test_autocast():
    with torch.autocast(DEVICE, torch.bfloat16):
        assert torch.ops.ck.linear(*linear_arguments()).dtype == torch.bfloat16
    assert ran_on_library() == {"ck.linear"}


def test_errors_name_the_cause():
    x, w, bias, residual = linear_arguments()
    with pytest.raises(ValueError, match=r"the activation is 'mish' but must be one of: none .*relu"):
        torch.ops.ck.linear(x, w, activation="mish")
    with pytest.raises(ValueError, match="the activation is 'bias'"):
        torch.ops.ck.linear(x, w, activation="bias")
    with pytest.raises(ValueError, match=r"the residual is float \[21, 56\] but the result float \[3, 21, 56\]"):
        torch.ops.ck.linear(x, w, bias, residual[0])
