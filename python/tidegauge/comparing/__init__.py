"""For `diff`: what the macros are asked about each model, and the rows that they list."""
