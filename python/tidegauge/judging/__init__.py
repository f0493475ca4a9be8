"""Verdicts as the macros give them, and the little that is judged outside the warehouse."""
