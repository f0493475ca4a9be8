"""From a table's past to its baselines, its bounds and the tests that it might be given."""
