"""Spark, on the caller's own session. It uses only the part of the API that Spark Connect has too."""
