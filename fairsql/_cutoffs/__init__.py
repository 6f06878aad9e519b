"""The rules that set each group's cutoff, given the rows' scores and a goal."""
