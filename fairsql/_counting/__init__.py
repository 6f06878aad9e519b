"""Rows counted inside the database: crosstabs, weighted totals and buckets of numbers."""
