"""Prints what CMakeLists.txt must know of the installed PyTorch, as a CMake list."""

import sys
from pathlib import Path

import torch

backend = "hip" if torch.version.hip else "cuda" if torch.version.cuda else "cpu"
print(torch.__version__, backend, Path(torch.__file__).parent, sys.base_prefix, sep=";", end="")
