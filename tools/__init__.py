"""Checks on the project's own code."""
