"""Score rows with a model, in SQL or in Python, and say which decisions are doubtful."""
