"""Rows counted by their score, whether that is a scorecard's points or another model's output."""
