"""The results that public calls return, and how they print."""
