"""The stand-in is Spark; harness/databricks.py leads the adapter to it."""

from servers.spark import running

__all__ = ["running"]
