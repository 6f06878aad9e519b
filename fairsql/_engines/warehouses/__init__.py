"""ClickHouse, BigQuery, Databricks and Snowflake, on which fairsql reads and creates views, but writes no rows."""
