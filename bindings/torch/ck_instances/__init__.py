"""Routes PyTorch's convolutions, products, pooling and copies to the CK Instances kernels.

import ck_instances
ck_instances.enable()
"""

from ck_instances._library import device_type
from ck_instances._quantised import QuantisedLinear
from ck_instances._report import Recording, Report, Row, record, report
from ck_instances._switch import Enabled, disable, enable, is_enabled

__all__ = [
    "Enabled",
    "QuantisedLinear",
    "Recording",
    "Report",
    "Row",
    "device_type",
    "disable",
    "enable",
    "is_enabled",
    "record",
    "report",
]
