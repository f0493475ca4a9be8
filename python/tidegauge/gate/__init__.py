"""What `tidegauge check` does: judge an invocation from its artifacts, and say so."""
