-- Each group's selection rate and impact ratio by month, with 95% intervals. A group of any size appears, so filter on
-- `rows` before the result is shared. Where `estimated` is true, the groups were inferred: the figures are estimates,
-- and `four_fifths` judges both ratios.
SELECT
    figures.month,
    attribute,
    group_name,
    figures.rows,
    unit,
    unscored,
    selection_rate,
    selection_rate_low,
    selection_rate_high,
    impact_ratio,
    impact_ratio_low,
    impact_ratio_high,
    four_fifths,
    flagged,
    set_aside,
    estimated,
    weighted_ratio,
    model
FROM (
    -- A month that was appended twice counts as its latest run.
    SELECT *, max(run_at) OVER (PARTITION BY fairness.month, attribute) AS latest_run_at
    FROM fairness
    WHERE level = 'slice' AND stage IS NULL
) AS figures
WHERE run_at = latest_run_at
ORDER BY figures.month, attribute, group_name;
