import pytest
import torch
from torch.utils._pytree import tree_leaves

import ck_instances

DEVICE = ck_instances.device_type
needs_gpu = pytest.mark.skipif(DEVICE == "cpu", reason="needs a GPU")

# Those of torch.testing.assert_close. tf32 has the digits of f16.
TOLERANCES = {torch.float32: 1.3e-6, torch.float16: 1e-3, torch.bfloat16: 1.6e-2}


def rand(*sizes, dtype=torch.float32):
    return (torch.rand(sizes, device=DEVICE) * 2 - 1).to(dtype)


def allow_tf32(products, convolutions):
    # Importing PyTorch's samples forbids this without the block.
    with torch.backends.__allow_nonbracketed_mutation():
        torch.backends.cuda.matmul.allow_tf32, torch.backends.cudnn.allow_tf32 = products, convolutions


def ran_on_library():
    """The operators that have, since the last call."""
    return {row.operator for row in ck_instances.report(reset=True) if row.instance}


def strides_that_count(tensor):
    return [stride for size, stride in zip(tensor.shape, tensor.stride(), strict=True) if size > 1]


def assert_same(ours, theirs, tolerance=None):
    """A sum's error grows with its terms, not with its value, so the absolute tolerance follows the largest value."""
    for mine, other in zip(tree_leaves(ours), tree_leaves(theirs), strict=True):
        if other is None:
            assert mine is None
            continue
        rtol = (tolerance or TOLERANCES[other.dtype]) if other.dtype in TOLERANCES else 0
        largest = other.float().nan_to_num(0, 0, 0).abs().max().item() if other.numel() else 0
        torch.testing.assert_close(mine, other, rtol=rtol, atol=rtol * max(largest, 8), equal_nan=True)
        assert other.numel() == 0 or strides_that_count(mine) == strides_that_count(other)


def assert_routed(action, *operators, tolerance=None):
    """It gives the same with the routing as without, and at least these operators run on the library."""
    theirs = action()
    with ck_instances.enable():
        ours = action()
    report = ck_instances.report()
    assert ran_on_library() >= set(operators), report
    assert_same(ours, theirs, tolerance)
