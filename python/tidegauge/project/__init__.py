"""Reaching a user's dbt project, its tests and its store, through the user's own dbt."""
