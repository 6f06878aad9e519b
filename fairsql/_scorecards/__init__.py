"""The ways to turn counts into a scorecard's points: naive Bayes, logistic regression and the blind searches."""
