"""What `tidegauge notify` does: decide who gets which news, put it in words, and send it."""
