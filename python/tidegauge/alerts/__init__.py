"""What `tidegauge notify` does: decide who is told what, put it in words, and send it."""
