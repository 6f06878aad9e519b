"""Compare a batch with the rows that a model was fitted on."""
