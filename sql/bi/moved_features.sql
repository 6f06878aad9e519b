-- The features that moved in each month, against the rows that the model was fitted on.
SELECT figures.month, feature, psi, unseen, missing, fitted_missing, out_of_range, model
FROM (
    -- A month that was appended twice counts as its latest run.
    SELECT *, max(run_at) OVER (PARTITION BY drift.month) AS latest_run_at
    FROM drift
    WHERE level = 'slice'
) AS figures
WHERE run_at = latest_run_at AND feature IS NOT NULL AND moved
ORDER BY figures.month, psi DESC;
