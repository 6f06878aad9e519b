"""From decisions to findings.

An audit starts in `audit.py` (any system's decisions) or `model_audit.py` (a model's own). Both count the table through
`pipeline.py` into `Outcomes`, from which every figure, note and gate is computed without the database.
"""
