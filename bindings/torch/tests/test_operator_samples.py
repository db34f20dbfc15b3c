"""PyTorch's own samples of each routed operator, with the routing on and off."""

import pytest
import torch
from support import DEVICE, TOLERANCES, allow_tf32, assert_same, needs_gpu, ran_on_library
from torch.testing._internal.common_methods_invocations import op_db
from torch.utils._pytree import tree_leaves, tree_map_only

import ck_instances

PRODUCTS = ["mm", "bmm", "addmm", "baddbmm", "matmul", "nn.functional.linear"]
CONVOLUTIONS = [f"nn.functional.conv{kind}{rank}d" for kind in ("", "_transpose") for rank in (1, 2, 3)]
POOLINGS = [
    f"nn.functional.{adaptive}{mode}_pool{rank}d"
    for adaptive in ("", "adaptive_")
    for mode in ("max", "avg")
    for rank in (1, 2, 3)
]
NORMS = [
    *(f"nn.functional.{kind}_norm" for kind in ("batch", "instance", "layer", "group", "rms")),
    *("native_batch_norm", "native_layer_norm", "softmax", "log_softmax"),
]
REDUCTIONS = ["sum", "mean", "amax", "amin", "linalg.vector_norm", "max.reduction_with_dim", "min.reduction_with_dim"]
# Their samples are too small to be routed, but must come through unharmed.
UNROUTED = ["contiguous", "clone", "add", "sub", "mul"]
ATTENTION = ["nn.functional.scaled_dot_product_attention"]
ROUTED = PRODUCTS + CONVOLUTIONS + POOLINGS + NORMS + REDUCTIONS + ATTENTION


def each_of(names):
    # A softmax with_dtype is in f64.
    ops = [op for op in op_db if {op.name, op.full_name} & set(names) and op.variant_test_name != "with_dtype"]
    return pytest.mark.parametrize("op", ops, ids=lambda op: op.full_name)


def channels_last(tensor):
    formats = {4: torch.channels_last, 5: torch.channels_last_3d}
    return tensor.contiguous(memory_format=formats[tensor.dim()]) if tensor.dim() in formats else tensor


def results_and_gradients(op, arguments):
    # A batch norm changes its running statistics.
    arguments = tree_map_only(torch.Tensor, lambda given: given if given.requires_grad else given.clone(), arguments)
    first, args, kwargs = arguments
    results = tree_leaves(op(first, *args, **kwargs))
    inputs = [leaf for leaf in tree_leaves(arguments) if isinstance(leaf, torch.Tensor) and leaf.requires_grad]
    output = results[0]
    # Small whole numbers, which PyTorch's kernels that add in 16 bits also sum without error.
    weights = torch.randint(-2, 3, output.shape, generator=torch.Generator().manual_seed(1)).to(output)
    changed = [leaf for leaf in tree_leaves(arguments) if isinstance(leaf, torch.Tensor) and not leaf.requires_grad]
    return results, changed, torch.autograd.grad(output, inputs, weights, allow_unused=True)


def outcome(action, *arguments):
    try:
        return action(*arguments)
    except (RuntimeError, ValueError, IndexError, TypeError) as error:
        return type(error), str(error)


def assert_same_outcome(action, *arguments, tolerance=None):
    theirs = outcome(action, *arguments)
    with ck_instances.enable():
        ours = outcome(action, *arguments)
    if isinstance(theirs, tuple) and isinstance(theirs[0], type):
        assert ours == theirs
    else:
        assert_same(ours, theirs, tolerance)


def check_samples(op, dtype, tolerance=None):
    for sample in op.sample_inputs(DEVICE, dtype, requires_grad=True):
        given = sample.input, sample.args, sample.kwargs
        gapped = sample.noncontiguous()
        forms = [given, (gapped.input, gapped.args, gapped.kwargs), tree_map_only(torch.Tensor, channels_last, given)]
        # On a GPU, PyTorch's channels-last gradient of this one leaves out the padding. test_routing.py has ours.
        for arguments in forms[:2] if DEVICE == "cuda" and op.name.endswith(".avg_pool2d") else forms:
            assert_same_outcome(results_and_gradients, op, arguments, tolerance=tolerance)


@each_of(ROUTED + UNROUTED)
@pytest.mark.parametrize("dtype", TOLERANCES, ids=str)
def test_results_and_gradients(op, dtype):
    if dtype not in op.supported_backward_dtypes(DEVICE):
        pytest.skip("PyTorch lacks this type")
    # Over a row of one element the gradient is 0, and PyTorch's is its roundoff divided by the root of epsilon.
    is_noisy = op.name.endswith("layer_norm") and dtype == torch.float32
    # Statistics in f32 also get the tolerance of the input, since PyTorch rounds some of them to that type.
    tolerance = 3e-5 if is_noisy else TOLERANCES[dtype]
    if op.name in ATTENTION:
        # Scores reach 100, and gradients are differences of large terms. PyTorch's own are about as inexact.
        tolerance = max(3e-5, 4 * tolerance)
    check_samples(op, dtype, tolerance)
    if op.name in ATTENTION and DEVICE == "cuda" and dtype == torch.float32:
        assert not any("attention" in name for name in ran_on_library())
        return
    # A 1-D pooling is never channels-last, and so small a one may have only a fallback.
    assert op.name in UNROUTED or op.name.endswith("pool1d") or ran_on_library()


@needs_gpu
@each_of(PRODUCTS + CONVOLUTIONS)
def test_tf32(op):
    allow_tf32(products=True, convolutions=True)
    check_samples(op, torch.float32, 2 * TOLERANCES[torch.float16])
    assert any("tf32" in row.instance for row in ck_instances.report())


@each_of(["mm", "bmm", "addmm", "baddbmm"])
@pytest.mark.parametrize("layout", ["rows", "columns", "gaps", "empty"])
def test_out(op, layout):
    def into_out(sample):
        like = op(sample.input, *sample.args, **sample.kwargs).fill_(torch.nan)
        outs = {
            "rows": like,
            "columns": like.mT.contiguous().mT,
            "gaps": torch.stack([like, like], -1)[..., 0],
            "empty": like.new_empty(0),
        }
        assert op(sample.input, *sample.args, **sample.kwargs, out=outs[layout]) is outs[layout]
        return outs[layout]

    for sample in op.sample_inputs(DEVICE, torch.float32):
        assert_same_outcome(into_out, sample)
    assert layout != "rows" or f"{op.name}.out" in ran_on_library()


@pytest.mark.parametrize(
    "op",
    [op for op in op_db if op.name in ROUTED and op.error_inputs_func],
    ids=lambda op: op.full_name,
)
def test_errors(op):
    def run(sample):
        return op(sample.input, *sample.args, **sample.kwargs)

    for error in op.error_inputs(DEVICE):
        # Most come in f64, which is never routed.
        for dtype in torch.float64, torch.float32:
            sample = error.sample_input.transform(
                lambda value, dtype=dtype: value.to(dtype) if getattr(value, "dtype", 0) == torch.float64 else value
            )
            assert_same_outcome(run, sample)
