"""Reading what dbt and other pipelines leave on disk."""
