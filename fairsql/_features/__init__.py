"""Screen a table's columns, count the usable ones and choose their bins."""
