"""From decisions to findings: counts, statistics, ranking and gates."""
