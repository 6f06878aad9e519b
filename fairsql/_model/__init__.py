"""What a model is: its columns, bins, points and cutoffs, and its file format. It imports no other layer."""
