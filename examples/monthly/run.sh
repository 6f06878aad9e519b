#!/bin/sh
# A year in the life of a lending model. Usage: sh run.sh [DATABASE]
# With no DATABASE, the files go into a new loans.duckdb. A postgresql:// URL must have the table `applications`.
set -eu
cd "$(dirname "$0")"
db=${1:-loans.duckdb}
[ $# -gt 0 ] || fairsql import applications/ applications --db "$db" --create

run() { fairsql "$@" --db "$db" --config options.toml; }
# Exit code 1 is a failed gate, which is recorded and reported. Any other failure stops the script.
watch() { run "$@" || { [ $? -eq 1 ] && echo "ALERT: $1 failed its gate"; }; }
monitor() {
    watch check loans applications --where "month = '$1'"
    watch audit loans applications --where "month = '$1'"
}
score_month() { run score loans applications --where "month = '$1'"; }

echo "== Fit on the first half year, review, and register"
run fit applications --where "month < '2025-07-01'" -o model.json
run report model.json applications --where "month < '2025-07-01'" -o review.html
run register model.json loans
run view loans applications decisions

echo "== Score one night. A scheduler would do this every night; from here on, a month stands for its nights"
run score loans applications --where "applied_on = '2025-07-02'"
for month in 2025-07-01 2025-08-01 2025-09-01; do
    score_month $month
    monitor $month
done

echo "== October's applicants have changed, so the gate refuses the batch until the cutoffs are set afresh"
watch score loans applications --where "month = '2025-10-01'"
monitor 2025-10-01
run recalibrate loans applications --where "month = '2025-10-01'" --register loans
score_month 2025-10-01
score_month 2025-11-01
monitor 2025-11-01

echo "== Refit on October, see who gains and who loses in November, and promote"
run fit applications --where "month = '2025-10-01'" -o refit.json
run diff refit.json applications loans --where "month = '2025-11-01'"
run register refit.json loans
run view loans applications decisions --replace
score_month 2025-12-01
monitor 2025-12-01

echo "== Answer an appeal against a decision of July, with the version that made it"
run decide loans@1 < appeal.jsonl

echo "== Roll back to version 2"
run register loans@2 loans
run view loans applications decisions --replace
run models
