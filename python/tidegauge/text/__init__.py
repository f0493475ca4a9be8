"""What users type and what they are told: times, tables and errors."""

from typing import Any

Json = dict[str, Any]
