"""Benchmarks. Each prints its own figures; docs/performance.md and docs/detection.md record them."""
