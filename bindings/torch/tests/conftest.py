import importlib.util
import sys
import types
import unittest

import pytest
import torch
from support import allow_tf32

import ck_instances

# PyTorch's operator samples import it for the base of their TestCase, which they do not use. Few channels have it.
if importlib.util.find_spec("expecttest") is None:
    sys.modules["expecttest"] = types.SimpleNamespace(TestCase=unittest.TestCase)


@pytest.fixture(autouse=True)
def fresh_state():
    torch.manual_seed(0)
    allow_tf32(products=False, convolutions=False)
    ck_instances.report(reset=True)
    yield
    ck_instances.disable()
