"""Each engine: how dbt reaches it, and how a test does. The environment says which is in use."""

from harness.engines import cloud, local
from harness.engines.base import DBT_2, ENGINE, LIVE

__all__ = ["DBT_2", "ENGINE", "LIVE", "engine_in"]


def engine_in(folder):
    kinds = [local.DuckDB, local.Postgres, local.Trino, local.Spark]
    kinds += [cloud.Snowflake, cloud.BigQuery, cloud.Databricks, cloud.Redshift]
    return {kind.dialect: kind for kind in kinds}[ENGINE](folder)
