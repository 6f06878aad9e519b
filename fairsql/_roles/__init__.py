"""Which column is the target, which are sensitive, and which groups are compared."""
