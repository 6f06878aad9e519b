"""Open what a `table` argument names: a table, a query, a data frame or files."""
