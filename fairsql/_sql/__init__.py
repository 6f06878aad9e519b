"""Building SQL as sqlglot trees, and writing it in each dialect. Nothing here holds a connection."""
