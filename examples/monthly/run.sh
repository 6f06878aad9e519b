#!/bin/sh
# A year in the life of a lending model. Usage: sh run.sh [DATABASE]
# With no DATABASE, the Parquet files go into a new loans.duckdb. A postgresql:// URL must have the table `applications`.
set -eu
cd "$(dirname "$0")"
db=${1:-loans.duckdb}
if [ $# -eq 0 ]; then
    duckdb -bail -f applications.sql
    fairsql import applications/ applications --db "$db" --create
fi

run() { fairsql "$@" --db "$db" --config options.toml; }
# Exit code 1 is a failed gate, which is reported. Any other failure stops the script.
watch() { run "$@" || { [ $? -eq 1 ] && echo "ALERT: $1 failed its gate"; }; }
# The audit reads `scores`, so that it judges the decisions that were made, whichever version made them.
monitor() {
    watch check loans applications --where "$1"
    watch audit scores --where "$1"
}

echo "== Fit on the first half year, review, and register"
run fit applications --where "month < '2025-07-01'" -o model.json
run report model.json applications --where "month < '2025-07-01'" -o review.html
run register model.json loans
run view loans applications decisions

echo "== Score one night. A scheduler would do this every night; from here on, whole months stand for their nights"
run score loans applications --where "applied_on = '2025-07-02'"
summer="month BETWEEN '2025-07-01' AND '2025-09-01'"
run score loans applications --where "$summer"
monitor "$summer"

echo "== October's applicants have changed, so the gate refuses the batch until the cutoffs are set afresh"
october="month = '2025-10-01'"
watch score loans applications --where "$october"
watch check loans applications --where "$october"
run recalibrate loans applications --where "$october" --register loans
run view loans applications decisions --replace
run score loans applications --where "month IN ('2025-10-01', '2025-11-01')"
watch audit scores --where "$october"
monitor "month = '2025-11-01'"

echo "== Refit on October with a small gap allowed for accuracy, see who gains and who loses in November, and promote"
run fit applications --where "$october" --tolerance 0.045 -o refit.json
run diff refit.json applications loans --where "month = '2025-11-01'"
run register refit.json loans
run view loans applications decisions --replace
run score loans applications --where "month = '2025-12-01'"
monitor "month = '2025-12-01'"

echo "== Answer an appeal against a decision of July, with the version that made it"
run decide loans@1 < appeal.jsonl

echo "== December's impact ratio is under the lender's own limit, so roll back to version 2"
run register loans@2 loans
run view loans applications decisions --replace
run models
