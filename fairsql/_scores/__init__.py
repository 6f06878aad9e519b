"""Rows counted by their score."""
