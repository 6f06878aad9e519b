"""What each result says when it is printed. Reports use the same tables and sentences."""
