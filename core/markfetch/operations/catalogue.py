"""Every operation, in the order that clients list them."""

from typing import Any

from markfetch.operations.base import Operation
from markfetch.operations.fetch import FETCH

OPERATIONS: tuple[Operation[Any], ...] = (FETCH,)
