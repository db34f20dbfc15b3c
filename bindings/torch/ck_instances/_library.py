"""Loads the compiled part, which registers torch.ops.ck."""

from pathlib import Path

import torch

_folder = Path(__file__).parent
_built_for = (_folder / "torch_version.txt").read_text()
if _built_for != str(torch.__version__):
    raise ImportError(
        f"ck_instances was built for PyTorch {_built_for}, but this is {torch.__version__}; build it again"
    )
torch.ops.load_library(str(_folder / "libck_torch.so"))

control = torch.ops._ck_control

device_type: str = control.device_type()
"""The tensors of this kind of device are routed: "cuda", which is also ROCm's, or "cpu"."""
