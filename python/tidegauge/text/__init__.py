"""What users type and what they read: times, tables and errors."""

from typing import Any

# Only for what is free-form: a user's YAML, a test's arguments, vars.
Json = dict[str, Any]
