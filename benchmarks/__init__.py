"""Each benchmark prints its figures; docs/performance.md and docs/detection.md record them."""
