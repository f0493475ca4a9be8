"""The command and library beside the tidegauge dbt package."""

__version__ = "0.4.0"
