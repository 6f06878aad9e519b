-- The audits and checks that failed a gate, newest first. `level` is 'table' for a run as a whole, and 'slice' for one
-- month of it. An audit that had no gate has NULL in `ok`, and is not listed: it has not passed either.
-- Nor is a batch of scores that failed its gate, since it writes nothing.
SELECT 'audit' AS command, run_at, level, fairness.month, model, problems
FROM fairness
WHERE NOT ok
UNION
SELECT 'check' AS command, run_at, level, drift.month, model, problems
FROM drift
WHERE NOT ok
ORDER BY run_at DESC, level DESC;
