-- fairsql's self-test for duckdb. It reads no table and writes nothing.
-- No rows: the engine gave every right answer. Otherwise each row names a case and its first wrong output.
-- Written by `python -m tests.sql.generated` with sqlglot 30.41.0.
SELECT * FROM (
SELECT 'scorecard' AS test_name, case_number, fair_status, right_status, fair_margin, right_margin, CASE
  WHEN CASE WHEN ABS(fair_margin - right_margin) < 1e-8 * (1 + ABS(right_margin)) THEN 1 WHEN fair_margin IS NULL AND right_margin IS NULL THEN 1 ELSE 0 END = 0 THEN 'margin'
  WHEN CASE WHEN fair_decision = right_decision THEN 1 WHEN fair_decision IS NULL AND right_decision IS NULL THEN 1 ELSE 0 END = 0 THEN 'decision'
  WHEN CASE WHEN fair_prediction = right_prediction THEN 1 WHEN fair_prediction IS NULL AND right_prediction IS NULL THEN 1 ELSE 0 END = 0 THEN 'prediction'
  WHEN CASE WHEN fair_status = right_status THEN 1 WHEN fair_status IS NULL AND right_status IS NULL THEN 1 ELSE 0 END = 0 THEN 'status'
  WHEN CASE WHEN fair_reason_1 = right_reason_1 THEN 1 WHEN fair_reason_1 IS NULL AND right_reason_1 IS NULL THEN 1 ELSE 0 END = 0 THEN 'reason_1'
  WHEN CASE WHEN fair_reason_2 = right_reason_2 THEN 1 WHEN fair_reason_2 IS NULL AND right_reason_2 IS NULL THEN 1 ELSE 0 END = 0 THEN 'reason_2'
  WHEN CASE WHEN ABS(fair_probability - right_probability) < 1e-8 * (1 + ABS(right_probability)) THEN 1 WHEN fair_probability IS NULL AND right_probability IS NULL THEN 1 ELSE 0 END = 0 THEN 'probability'
  WHEN CASE WHEN ABS(fair_score - right_score) < 1e-8 * (1 + ABS(right_score)) THEN 1 WHEN fair_score IS NULL AND right_score IS NULL THEN 1 ELSE 0 END = 0 THEN 'score'
  WHEN CASE WHEN fair_model = right_model THEN 1 WHEN fair_model IS NULL AND right_model IS NULL THEN 1 ELSE 0 END = 0 THEN 'model'
END AS wrong_output
FROM (
-- fairsql model 16aec1a16c8ae1c1 (affnb)
WITH "_fs_read" AS (
  SELECT
    *,
    CAST(FLOOR(EPOCH("born")) AS DOUBLE) AS "_fs_value_4",
    CAST(FLOOR(EPOCH("clock")) AS DOUBLE) AS "_fs_value_5",
    CAST(FLOOR(EPOCH("moment")) AS DOUBLE) AS "_fs_value_6",
    COALESCE(
      LIST_EXTRACT([0, 1, 2, 3], LIST_POSITION(['F', 'M', 'rare', 'X'], CAST("sex" AS TEXT) COLLATE "C")),
      LIST_EXTRACT(
        [0, 1, 2, 3],
        LIST_POSITION(
          ['f', 'm', 'rare', 'x'],
          COALESCE(
            TRANSLATE(
              TRIM(CAST("sex" AS TEXT) COLLATE "C", ' ' || CHR(9) || CHR(10) || CHR(13)),
              'ABCDEFGHIJKLMNOPQRSTUVWXYZ', 'abcdefghijklmnopqrstuvwxyz'
            ),
            ''
          )
        )
      )
    ) AS "_fs_group"
  FROM (
SELECT 1 AS case_number, CAST('F' AS TEXT) AS sex, CAST('R' || CHR(38) || 'D' AS TEXT) AS source, CAST('0.05' AS DOUBLE) AS amount, TRUE AS owner, CAST('1970-01-01' AS DATE) AS born, CAST('2024-03-10 02:30:00' AS TIMESTAMP) AS clock, CAST('2024-07-01 12:00:00+00:00' AS TIMESTAMPTZ) AS moment, CAST('-1.96' AS DOUBLE) AS right_margin, FALSE AS right_decision, CAST('no' AS TEXT) AS right_prediction, CAST('ok' AS TEXT) AS right_status, CAST('R' || CHR(38) || 'D' || CHR(39) || 's ' || CHR(36) || '1' AS TEXT) AS right_reason_1, CAST('amount' AS TEXT) AS right_reason_2, CAST('0.211303849' AS DOUBLE) AS right_probability, CAST('449.1198651' AS DOUBLE) AS right_score, CAST('16aec1a16c8ae1c1' AS TEXT) AS right_model
UNION ALL SELECT 2, CAST('M' AS TEXT), CAST('R' || CHR(38) || 'D' AS TEXT), CAST('0.05' AS DOUBLE), TRUE, CAST('1970-01-01' AS DATE), CAST('2024-03-10 02:30:00' AS TIMESTAMP), CAST('2024-07-01 12:00:00+00:00' AS TIMESTAMPTZ), CAST('-0.993' AS DOUBLE), FALSE, CAST('no' AS TEXT), CAST('ok' AS TEXT), CAST('R' || CHR(38) || 'D' || CHR(39) || 's ' || CHR(36) || '1' AS TEXT), CAST('amount' AS TEXT), CAST('0.269426149' AS DOUBLE), CAST('458.340071398' AS DOUBLE), CAST('16aec1a16c8ae1c1' AS TEXT)
UNION ALL SELECT 3, CAST(' x' || CHR(9) AS TEXT), CAST('R' || CHR(38) || 'D' AS TEXT), CAST('0.05' AS DOUBLE), TRUE, CAST('1970-01-01' AS DATE), CAST('2024-03-10 02:30:00' AS TIMESTAMP), CAST('2024-07-01 12:00:00+00:00' AS TIMESTAMPTZ), CAST('-1.111' AS DOUBLE), FALSE, CAST('no' AS TEXT), CAST('ok' AS TEXT), CAST('R' || CHR(38) || 'D' || CHR(39) || 's ' || CHR(36) || '1' AS TEXT), CAST('amount' AS TEXT), CAST('0.266951671' AS DOUBLE), CAST('457.976281417' AS DOUBLE), CAST('16aec1a16c8ae1c1' AS TEXT)
UNION ALL SELECT 4, CAST('rare' AS TEXT), CAST('R' || CHR(38) || 'D' AS TEXT), CAST('0.05' AS DOUBLE), TRUE, CAST('1970-01-01' AS DATE), CAST('2024-03-10 02:30:00' AS TIMESTAMP), CAST('2024-07-01 12:00:00+00:00' AS TIMESTAMPTZ), CAST('-1.315' AS DOUBLE), FALSE, CAST('no' AS TEXT), CAST('pooled_group' AS TEXT), CAST('R' || CHR(38) || 'D' || CHR(39) || 's ' || CHR(36) || '1' AS TEXT), CAST('amount' AS TEXT), CAST('0.232486484' AS DOUBLE), CAST('452.661969964' AS DOUBLE), CAST('16aec1a16c8ae1c1' AS TEXT)
UNION ALL SELECT 5, CAST(CHR(63) AS TEXT), CAST('R' || CHR(38) || 'D' AS TEXT), CAST('0.05' AS DOUBLE), TRUE, CAST('1970-01-01' AS DATE), CAST('2024-03-10 02:30:00' AS TIMESTAMP), CAST('2024-07-01 12:00:00+00:00' AS TIMESTAMPTZ), CAST(NULL AS DOUBLE), NULL, CAST(NULL AS TEXT), CAST('unknown_group' AS TEXT), CAST(NULL AS TEXT), CAST(NULL AS TEXT), CAST(NULL AS DOUBLE), CAST(NULL AS DOUBLE), CAST('16aec1a16c8ae1c1' AS TEXT)
UNION ALL SELECT 6, CAST(NULL AS TEXT), CAST('R' || CHR(38) || 'D' AS TEXT), CAST('0.05' AS DOUBLE), TRUE, CAST('1970-01-01' AS DATE), CAST('2024-03-10 02:30:00' AS TIMESTAMP), CAST('2024-07-01 12:00:00+00:00' AS TIMESTAMPTZ), CAST(NULL AS DOUBLE), NULL, CAST(NULL AS TEXT), CAST('unknown_group' AS TEXT), CAST(NULL AS TEXT), CAST(NULL AS TEXT), CAST(NULL AS DOUBLE), CAST(NULL AS DOUBLE), CAST('16aec1a16c8ae1c1' AS TEXT)
UNION ALL SELECT 7, CAST('F' AS TEXT), CAST(CHR(36) || '5k' || CHR(45) || CHR(36) || '7k' AS TEXT), CAST('0.05' AS DOUBLE), TRUE, CAST('1970-01-01' AS DATE), CAST('2024-03-10 02:30:00' AS TIMESTAMP), CAST('2024-07-01 12:00:00+00:00' AS TIMESTAMPTZ), CAST('-3.154' AS DOUBLE), FALSE, CAST('no' AS TEXT), CAST('ok' AS TEXT), CAST('R' || CHR(38) || 'D' || CHR(39) || 's ' || CHR(36) || '1' AS TEXT), CAST('amount' AS TEXT), CAST('0.089671217' AS DOUBLE), CAST('420.249459851' AS DOUBLE), CAST('16aec1a16c8ae1c1' AS TEXT)
UNION ALL SELECT 8, CAST('F' AS TEXT), CAST('R' || CHR(38) || 'D' AS TEXT), CAST('0.05' AS DOUBLE), TRUE, CAST('1970-01-01' AS DATE), CAST('2024-03-10 02:30:00' AS TIMESTAMP), CAST('2024-07-01 12:00:00+00:00' AS TIMESTAMPTZ), CAST('-1.96' AS DOUBLE), FALSE, CAST('no' AS TEXT), CAST('ok' AS TEXT), CAST('R' || CHR(38) || 'D' || CHR(39) || 's ' || CHR(36) || '1' AS TEXT), CAST('amount' AS TEXT), CAST('0.211303849' AS DOUBLE), CAST('449.1198651' AS DOUBLE), CAST('16aec1a16c8ae1c1' AS TEXT)
UNION ALL SELECT 9, CAST('F' AS TEXT), CAST('O' || CHR(39) || 'Brien' AS TEXT), CAST('0.05' AS DOUBLE), TRUE, CAST('1970-01-01' AS DATE), CAST('2024-03-10 02:30:00' AS TIMESTAMP), CAST('2024-07-01 12:00:00+00:00' AS TIMESTAMPTZ), CAST('-1.053' AS DOUBLE), FALSE, CAST('no' AS TEXT), CAST('ok' AS TEXT), CAST('amount' AS TEXT), CAST('R' || CHR(38) || 'D' || CHR(39) || 's ' || CHR(36) || '1' AS TEXT), CAST('0.364237717' AS DOUBLE), CAST('471.050734079' AS DOUBLE), CAST('16aec1a16c8ae1c1' AS TEXT)
UNION ALL SELECT 10, CAST('F' AS TEXT), CAST('a' || CHR(92) || 'b' AS TEXT), CAST('0.05' AS DOUBLE), TRUE, CAST('1970-01-01' AS DATE), CAST('2024-03-10 02:30:00' AS TIMESTAMP), CAST('2024-07-01 12:00:00+00:00' AS TIMESTAMPTZ), CAST('-0.683' AS DOUBLE), FALSE, CAST('no' AS TEXT), CAST('ok' AS TEXT), CAST('amount' AS TEXT), CAST('R' || CHR(38) || 'D' || CHR(39) || 's ' || CHR(36) || '1' AS TEXT), CAST('0.43857238' AS DOUBLE), CAST('479.997174566' AS DOUBLE), CAST('16aec1a16c8ae1c1' AS TEXT)
UNION ALL SELECT 11, CAST('F' AS TEXT), CAST(CHR(123) || CHR(123) || ' x ' || CHR(125) || CHR(125) || ' ' || CHR(60) || CHR(37) || ' y ' || CHR(37) || CHR(62) AS TEXT), CAST('0.05' AS DOUBLE), TRUE, CAST('1970-01-01' AS DATE), CAST('2024-03-10 02:30:00' AS TIMESTAMP), CAST('2024-07-01 12:00:00+00:00' AS TIMESTAMPTZ), CAST('-0.198' AS DOUBLE), FALSE, CAST('no' AS TEXT), CAST('ok' AS TEXT), CAST('amount' AS TEXT), CAST(NULL AS TEXT), CAST('0.539783723' AS DOUBLE), CAST('491.724265476' AS DOUBLE), CAST('16aec1a16c8ae1c1' AS TEXT)
UNION ALL SELECT 12, CAST('F' AS TEXT), CAST('50' || CHR(37) || ' ' || CHR(58) || 'z' AS TEXT), CAST('0.05' AS DOUBLE), TRUE, CAST('1970-01-01' AS DATE), CAST('2024-03-10 02:30:00' AS TIMESTAMP), CAST('2024-07-01 12:00:00+00:00' AS TIMESTAMPTZ), CAST('0.071' AS DOUBLE), TRUE, CAST('yes' AS TEXT), CAST('ok' AS TEXT), CAST('amount' AS TEXT), CAST(NULL AS TEXT), CAST('0.595052932' AS DOUBLE), CAST('498.228569506' AS DOUBLE), CAST('16aec1a16c8ae1c1' AS TEXT)
UNION ALL SELECT 13, CAST('F' AS TEXT), CAST('é' AS TEXT), CAST('0.05' AS DOUBLE), TRUE, CAST('1970-01-01' AS DATE), CAST('2024-03-10 02:30:00' AS TIMESTAMP), CAST('2024-07-01 12:00:00+00:00' AS TIMESTAMPTZ), CAST('0.473' AS DOUBLE), TRUE, CAST('yes' AS TEXT), CAST('ok' AS TEXT), CAST('amount' AS TEXT), CAST(NULL AS TEXT), CAST('0.672996664' AS DOUBLE), CAST('507.948756198' AS DOUBLE), CAST('16aec1a16c8ae1c1' AS TEXT)
UNION ALL SELECT 14, CAST('F' AS TEXT), CAST('É' AS TEXT), CAST('0.05' AS DOUBLE), TRUE, CAST('1970-01-01' AS DATE), CAST('2024-03-10 02:30:00' AS TIMESTAMP), CAST('2024-07-01 12:00:00+00:00' AS TIMESTAMPTZ), CAST('0.911' AS DOUBLE), TRUE, CAST('yes' AS TEXT), CAST('ok' AS TEXT), CAST('amount' AS TEXT), CAST(NULL AS TEXT), CAST('0.748158324' AS DOUBLE), CAST('518.53940737' AS DOUBLE), CAST('16aec1a16c8ae1c1' AS TEXT)
UNION ALL SELECT 15, CAST('F' AS TEXT), CAST('e' AS TEXT), CAST('0.05' AS DOUBLE), TRUE, CAST('1970-01-01' AS DATE), CAST('2024-03-10 02:30:00' AS TIMESTAMP), CAST('2024-07-01 12:00:00+00:00' AS TIMESTAMPTZ), CAST('1.906' AS DOUBLE), TRUE, CAST('yes' AS TEXT), CAST('ok' AS TEXT), CAST('amount' AS TEXT), CAST(NULL AS TEXT), CAST('0.872430758' AS DOUBLE), CAST('542.59807841' AS DOUBLE), CAST('16aec1a16c8ae1c1' AS TEXT)
UNION ALL SELECT 16, CAST('F' AS TEXT), CAST('Web' AS TEXT), CAST('0.05' AS DOUBLE), TRUE, CAST('1970-01-01' AS DATE), CAST('2024-03-10 02:30:00' AS TIMESTAMP), CAST('2024-07-01 12:00:00+00:00' AS TIMESTAMPTZ), CAST('3.114' AS DOUBLE), TRUE, CAST('yes' AS TEXT), CAST('ok' AS TEXT), CAST('amount' AS TEXT), CAST(NULL AS TEXT), CAST('0.94954629' AS DOUBLE), CAST('571.806997624' AS DOUBLE), CAST('16aec1a16c8ae1c1' AS TEXT)
UNION ALL SELECT 17, CAST('F' AS TEXT), CAST(' WEB' || CHR(13) || CHR(10) AS TEXT), CAST('0.05' AS DOUBLE), TRUE, CAST('1970-01-01' AS DATE), CAST('2024-03-10 02:30:00' AS TIMESTAMP), CAST('2024-07-01 12:00:00+00:00' AS TIMESTAMPTZ), CAST('3.114' AS DOUBLE), TRUE, CAST('yes' AS TEXT), CAST('ok' AS TEXT), CAST('amount' AS TEXT), CAST(NULL AS TEXT), CAST('0.94954629' AS DOUBLE), CAST('571.806997624' AS DOUBLE), CAST('16aec1a16c8ae1c1' AS TEXT)
UNION ALL SELECT 18, CAST('F' AS TEXT), CAST('Web ' AS TEXT), CAST('0.05' AS DOUBLE), TRUE, CAST('1970-01-01' AS DATE), CAST('2024-03-10 02:30:00' AS TIMESTAMP), CAST('2024-07-01 12:00:00+00:00' AS TIMESTAMPTZ), CAST('3.114' AS DOUBLE), TRUE, CAST('yes' AS TEXT), CAST('ok' AS TEXT), CAST('amount' AS TEXT), CAST(NULL AS TEXT), CAST('0.94954629' AS DOUBLE), CAST('571.806997624' AS DOUBLE), CAST('16aec1a16c8ae1c1' AS TEXT)
UNION ALL SELECT 19, CAST('F' AS TEXT), CAST('wéb' AS TEXT), CAST('0.05' AS DOUBLE), TRUE, CAST('1970-01-01' AS DATE), CAST('2024-03-10 02:30:00' AS TIMESTAMP), CAST('2024-07-01 12:00:00+00:00' AS TIMESTAMPTZ), CAST('-0.054' AS DOUBLE), FALSE, CAST('no' AS TEXT), CAST('unseen_value' AS TEXT), CAST('amount' AS TEXT), CAST(NULL AS TEXT), CAST('0.569581527' AS DOUBLE), CAST('495.206123395' AS DOUBLE), CAST('16aec1a16c8ae1c1' AS TEXT)
UNION ALL SELECT 20, CAST('F' AS TEXT), CAST('' AS TEXT), CAST('0.05' AS DOUBLE), TRUE, CAST('1970-01-01' AS DATE), CAST('2024-03-10 02:30:00' AS TIMESTAMP), CAST('2024-07-01 12:00:00+00:00' AS TIMESTAMPTZ), CAST('-0.054' AS DOUBLE), FALSE, CAST('no' AS TEXT), CAST('unseen_value' AS TEXT), CAST('amount' AS TEXT), CAST(NULL AS TEXT), CAST('0.569581527' AS DOUBLE), CAST('495.206123395' AS DOUBLE), CAST('16aec1a16c8ae1c1' AS TEXT)
UNION ALL SELECT 21, CAST('F' AS TEXT), CAST(NULL AS TEXT), CAST('0.05' AS DOUBLE), TRUE, CAST('1970-01-01' AS DATE), CAST('2024-03-10 02:30:00' AS TIMESTAMP), CAST('2024-07-01 12:00:00+00:00' AS TIMESTAMPTZ), CAST('-0.054' AS DOUBLE), FALSE, CAST('no' AS TEXT), CAST('unseen_value' AS TEXT), CAST('amount' AS TEXT), CAST(NULL AS TEXT), CAST('0.569581527' AS DOUBLE), CAST('495.206123395' AS DOUBLE), CAST('16aec1a16c8ae1c1' AS TEXT)
UNION ALL SELECT 22, CAST('F' AS TEXT), CAST('R' || CHR(38) || 'D' AS TEXT), CAST('-9.0' AS DOUBLE), TRUE, CAST('1970-01-01' AS DATE), CAST('2024-03-10 02:30:00' AS TIMESTAMP), CAST('2024-07-01 12:00:00+00:00' AS TIMESTAMPTZ), CAST('-3.534' AS DOUBLE), FALSE, CAST('no' AS TEXT), CAST('ok' AS TEXT), CAST('amount' AS TEXT), CAST('R' || CHR(38) || 'D' || CHR(39) || 's ' || CHR(36) || '1' AS TEXT), CAST('0.066851164' AS DOUBLE), CAST('411.061223674' AS DOUBLE), CAST('16aec1a16c8ae1c1' AS TEXT)
UNION ALL SELECT 23, CAST('F' AS TEXT), CAST('R' || CHR(38) || 'D' AS TEXT), CAST('0.09999999999999999' AS DOUBLE), TRUE, CAST('1970-01-01' AS DATE), CAST('2024-03-10 02:30:00' AS TIMESTAMP), CAST('2024-07-01 12:00:00+00:00' AS TIMESTAMPTZ), CAST('-1.96' AS DOUBLE), FALSE, CAST('no' AS TEXT), CAST('ok' AS TEXT), CAST('R' || CHR(38) || 'D' || CHR(39) || 's ' || CHR(36) || '1' AS TEXT), CAST('amount' AS TEXT), CAST('0.211303849' AS DOUBLE), CAST('449.1198651' AS DOUBLE), CAST('16aec1a16c8ae1c1' AS TEXT)
UNION ALL SELECT 24, CAST('F' AS TEXT), CAST('R' || CHR(38) || 'D' AS TEXT), CAST('0.1' AS DOUBLE), TRUE, CAST('1970-01-01' AS DATE), CAST('2024-03-10 02:30:00' AS TIMESTAMP), CAST('2024-07-01 12:00:00+00:00' AS TIMESTAMPTZ), CAST('-0.598' AS DOUBLE), FALSE, CAST('no' AS TEXT), CAST('ok' AS TEXT), CAST('R' || CHR(38) || 'D' || CHR(39) || 's ' || CHR(36) || '1' AS TEXT), CAST(NULL AS TEXT), CAST('0.456180705' AS DOUBLE), CAST('482.052437922' AS DOUBLE), CAST('16aec1a16c8ae1c1' AS TEXT)
UNION ALL SELECT 25, CAST('F' AS TEXT), CAST('R' || CHR(38) || 'D' AS TEXT), CAST('0.10000000000000002' AS DOUBLE), TRUE, CAST('1970-01-01' AS DATE), CAST('2024-03-10 02:30:00' AS TIMESTAMP), CAST('2024-07-01 12:00:00+00:00' AS TIMESTAMPTZ), CAST('-0.598' AS DOUBLE), FALSE, CAST('no' AS TEXT), CAST('ok' AS TEXT), CAST('R' || CHR(38) || 'D' || CHR(39) || 's ' || CHR(36) || '1' AS TEXT), CAST(NULL AS TEXT), CAST('0.456180705' AS DOUBLE), CAST('482.052437922' AS DOUBLE), CAST('16aec1a16c8ae1c1' AS TEXT)
UNION ALL SELECT 26, CAST('F' AS TEXT), CAST('R' || CHR(38) || 'D' AS TEXT), CAST('1e+300' AS DOUBLE), TRUE, CAST('1970-01-01' AS DATE), CAST('2024-03-10 02:30:00' AS TIMESTAMP), CAST('2024-07-01 12:00:00+00:00' AS TIMESTAMPTZ), CAST('0.944' AS DOUBLE), NULL, CAST(NULL AS TEXT), CAST('out_of_range' AS TEXT), CAST('R' || CHR(38) || 'D' || CHR(39) || 's ' || CHR(36) || '1' AS TEXT), CAST(NULL AS TEXT), CAST('0.753332979' AS DOUBLE), CAST('519.337333143' AS DOUBLE), CAST('16aec1a16c8ae1c1' AS TEXT)
UNION ALL SELECT 27, CAST('F' AS TEXT), CAST('R' || CHR(38) || 'D' AS TEXT), CAST('Infinity' AS DOUBLE), TRUE, CAST('1970-01-01' AS DATE), CAST('2024-03-10 02:30:00' AS TIMESTAMP), CAST('2024-07-01 12:00:00+00:00' AS TIMESTAMPTZ), CAST('0.944' AS DOUBLE), NULL, CAST(NULL AS TEXT), CAST('out_of_range' AS TEXT), CAST('R' || CHR(38) || 'D' || CHR(39) || 's ' || CHR(36) || '1' AS TEXT), CAST(NULL AS TEXT), CAST('0.753332979' AS DOUBLE), CAST('519.337333143' AS DOUBLE), CAST('16aec1a16c8ae1c1' AS TEXT)
UNION ALL SELECT 28, CAST('F' AS TEXT), CAST('R' || CHR(38) || 'D' AS TEXT), CAST('NaN' AS DOUBLE), TRUE, CAST('1970-01-01' AS DATE), CAST('2024-03-10 02:30:00' AS TIMESTAMP), CAST('2024-07-01 12:00:00+00:00' AS TIMESTAMPTZ), CAST('-0.762' AS DOUBLE), FALSE, CAST('no' AS TEXT), CAST('unseen_value' AS TEXT), CAST('R' || CHR(38) || 'D' || CHR(39) || 's ' || CHR(36) || '1' AS TEXT), CAST(NULL AS TEXT), CAST('0.422343607' AS DOUBLE), CAST('478.086988624' AS DOUBLE), CAST('16aec1a16c8ae1c1' AS TEXT)
UNION ALL SELECT 29, CAST('F' AS TEXT), CAST('R' || CHR(38) || 'D' AS TEXT), CAST(NULL AS DOUBLE), TRUE, CAST('1970-01-01' AS DATE), CAST('2024-03-10 02:30:00' AS TIMESTAMP), CAST('2024-07-01 12:00:00+00:00' AS TIMESTAMPTZ), CAST('-0.762' AS DOUBLE), FALSE, CAST('no' AS TEXT), CAST('unseen_value' AS TEXT), CAST('R' || CHR(38) || 'D' || CHR(39) || 's ' || CHR(36) || '1' AS TEXT), CAST(NULL AS TEXT), CAST('0.422343607' AS DOUBLE), CAST('478.086988624' AS DOUBLE), CAST('16aec1a16c8ae1c1' AS TEXT)
UNION ALL SELECT 30, CAST('F' AS TEXT), CAST('R' || CHR(38) || 'D' AS TEXT), CAST('0.05' AS DOUBLE), FALSE, CAST('1970-01-01' AS DATE), CAST('2024-03-10 02:30:00' AS TIMESTAMP), CAST('2024-07-01 12:00:00+00:00' AS TIMESTAMPTZ), CAST('-4.297' AS DOUBLE), FALSE, CAST('no' AS TEXT), CAST('ok' AS TEXT), CAST('R' || CHR(38) || 'D' || CHR(39) || 's ' || CHR(36) || '1' AS TEXT), CAST('owner' AS TEXT), CAST('0.036421665' AS DOUBLE), CAST('392.612212615' AS DOUBLE), CAST('16aec1a16c8ae1c1' AS TEXT)
UNION ALL SELECT 31, CAST('F' AS TEXT), CAST('R' || CHR(38) || 'D' AS TEXT), CAST('0.05' AS DOUBLE), NULL, CAST('1970-01-01' AS DATE), CAST('2024-03-10 02:30:00' AS TIMESTAMP), CAST('2024-07-01 12:00:00+00:00' AS TIMESTAMPTZ), CAST('-3.103' AS DOUBLE), FALSE, CAST('no' AS TEXT), CAST('unseen_value' AS TEXT), CAST('R' || CHR(38) || 'D' || CHR(39) || 's ' || CHR(36) || '1' AS TEXT), CAST('amount' AS TEXT), CAST('0.093221654' AS DOUBLE), CAST('421.482617864' AS DOUBLE), CAST('16aec1a16c8ae1c1' AS TEXT)
UNION ALL SELECT 32, CAST('F' AS TEXT), CAST('R' || CHR(38) || 'D' AS TEXT), CAST('0.05' AS DOUBLE), TRUE, CAST('1969-12-31' AS DATE), CAST('2024-03-10 02:30:00' AS TIMESTAMP), CAST('2024-07-01 12:00:00+00:00' AS TIMESTAMPTZ), CAST('-3.132' AS DOUBLE), FALSE, CAST('no' AS TEXT), CAST('ok' AS TEXT), CAST('R' || CHR(38) || 'D' || CHR(39) || 's ' || CHR(36) || '1' AS TEXT), CAST('born' AS TEXT), CAST('0.091187581' AS DOUBLE), CAST('420.781410366' AS DOUBLE), CAST('16aec1a16c8ae1c1' AS TEXT)
UNION ALL SELECT 33, CAST('F' AS TEXT), CAST('R' || CHR(38) || 'D' AS TEXT), CAST('0.05' AS DOUBLE), TRUE, CAST('2040-02-29' AS DATE), CAST('2024-03-10 02:30:00' AS TIMESTAMP), CAST('2024-07-01 12:00:00+00:00' AS TIMESTAMPTZ), CAST('-0.358' AS DOUBLE), FALSE, CAST('no' AS TEXT), CAST('ok' AS TEXT), CAST('R' || CHR(38) || 'D' || CHR(39) || 's ' || CHR(36) || '1' AS TEXT), CAST('amount' AS TEXT), CAST('0.506347659' AS DOUBLE), CAST('487.855534454' AS DOUBLE), CAST('16aec1a16c8ae1c1' AS TEXT)
UNION ALL SELECT 34, CAST('F' AS TEXT), CAST('R' || CHR(38) || 'D' AS TEXT), CAST('0.05' AS DOUBLE), TRUE, NULL, CAST('2024-03-10 02:30:00' AS TIMESTAMP), CAST('2024-07-01 12:00:00+00:00' AS TIMESTAMPTZ), CAST('-1.853' AS DOUBLE), FALSE, CAST('no' AS TEXT), CAST('unseen_value' AS TEXT), CAST('R' || CHR(38) || 'D' || CHR(39) || 's ' || CHR(36) || '1' AS TEXT), CAST('amount' AS TEXT), CAST('0.226633656' AS DOUBLE), CAST('451.707078971' AS DOUBLE), CAST('16aec1a16c8ae1c1' AS TEXT)
UNION ALL SELECT 35, CAST('F' AS TEXT), CAST('R' || CHR(38) || 'D' AS TEXT), CAST('0.05' AS DOUBLE), TRUE, CAST('1970-01-01' AS DATE), CAST('1969-12-31 23:59:59.999900' AS TIMESTAMP), CAST('2024-07-01 12:00:00+00:00' AS TIMESTAMPTZ), CAST('-3.394' AS DOUBLE), FALSE, CAST('no' AS TEXT), CAST('ok' AS TEXT), CAST('R' || CHR(38) || 'D' || CHR(39) || 's ' || CHR(36) || '1' AS TEXT), CAST('clock' AS TEXT), CAST('0.07455235' AS DOUBLE), CAST('414.446363318' AS DOUBLE), CAST('16aec1a16c8ae1c1' AS TEXT)
UNION ALL SELECT 36, CAST('F' AS TEXT), CAST('R' || CHR(38) || 'D' AS TEXT), CAST('0.05' AS DOUBLE), TRUE, CAST('1970-01-01' AS DATE), CAST('2040-01-01 00:00:00' AS TIMESTAMP), CAST('2024-07-01 12:00:00+00:00' AS TIMESTAMPTZ), CAST('-0.384' AS DOUBLE), FALSE, CAST('no' AS TEXT), CAST('ok' AS TEXT), CAST('R' || CHR(38) || 'D' || CHR(39) || 's ' || CHR(36) || '1' AS TEXT), CAST('amount' AS TEXT), CAST('0.500900999' AS DOUBLE), CAST('487.226865663' AS DOUBLE), CAST('16aec1a16c8ae1c1' AS TEXT)
UNION ALL SELECT 37, CAST('F' AS TEXT), CAST('R' || CHR(38) || 'D' AS TEXT), CAST('0.05' AS DOUBLE), TRUE, CAST('1970-01-01' AS DATE), NULL, CAST('2024-07-01 12:00:00+00:00' AS TIMESTAMPTZ), CAST('-1.912' AS DOUBLE), FALSE, CAST('no' AS TEXT), CAST('unseen_value' AS TEXT), CAST('R' || CHR(38) || 'D' || CHR(39) || 's ' || CHR(36) || '1' AS TEXT), CAST('amount' AS TEXT), CAST('0.218085195' AS DOUBLE), CAST('450.280484406' AS DOUBLE), CAST('16aec1a16c8ae1c1' AS TEXT)
UNION ALL SELECT 38, CAST('F' AS TEXT), CAST('R' || CHR(38) || 'D' AS TEXT), CAST('0.05' AS DOUBLE), TRUE, CAST('1970-01-01' AS DATE), CAST('2024-03-10 02:30:00' AS TIMESTAMP), CAST('2001-01-01 00:00:00.999900+00:00' AS TIMESTAMPTZ), CAST('-4.181' AS DOUBLE), FALSE, CAST('no' AS TEXT), CAST('ok' AS TEXT), CAST('R' || CHR(38) || 'D' || CHR(39) || 's ' || CHR(36) || '1' AS TEXT), CAST('moment' AS TEXT), CAST('0.039991239' AS DOUBLE), CAST('395.417042606' AS DOUBLE), CAST('16aec1a16c8ae1c1' AS TEXT)
UNION ALL SELECT 39, CAST('F' AS TEXT), CAST('R' || CHR(38) || 'D' AS TEXT), CAST('0.05' AS DOUBLE), TRUE, CAST('1970-01-01' AS DATE), CAST('2024-03-10 02:30:00' AS TIMESTAMP), NULL, CAST('-3.058' AS DOUBLE), FALSE, CAST('no' AS TEXT), CAST('unseen_value' AS TEXT), CAST('R' || CHR(38) || 'D' || CHR(39) || 's ' || CHR(36) || '1' AS TEXT), CAST('amount' AS TEXT), CAST('0.096458603' AS DOUBLE), CAST('422.570698464' AS DOUBLE), CAST('16aec1a16c8ae1c1' AS TEXT)
UNION ALL SELECT 40, CAST('M' AS TEXT), CAST(NULL AS TEXT), CAST(NULL AS DOUBLE), NULL, NULL, NULL, NULL, CAST('-0.145' AS DOUBLE), FALSE, CAST('no' AS TEXT), CAST('mostly_missing' AS TEXT), CAST(NULL AS TEXT), CAST(NULL AS TEXT), CAST('0.427514305' AS DOUBLE), CAST('478.697537166' AS DOUBLE), CAST('16aec1a16c8ae1c1' AS TEXT)
UNION ALL SELECT 41, CAST('M' AS TEXT), CAST('Web' AS TEXT), CAST('7.0' AS DOUBLE), TRUE, CAST('2040-02-29' AS DATE), CAST('2040-01-01 00:00:00' AS TIMESTAMP), CAST('2024-07-01 12:00:00+00:00' AS TIMESTAMPTZ), CAST('9.878' AS DOUBLE), TRUE, CAST('yes' AS TEXT), CAST('ok' AS TEXT), CAST(NULL AS TEXT), CAST(NULL AS TEXT), CAST('0.999680085' AS DOUBLE), CAST('719.314140216' AS DOUBLE), CAST('16aec1a16c8ae1c1' AS TEXT)
) AS "_fs_source"
), "_fs_pointed" AS (
  SELECT
    *,
    LIST_EXTRACT(
      CAST('[-3100,-1906,-999,125,-144,-629,965,527,3168,1960,-2848,-1873,-1094,126,-104,-717,917,548,3092,2007,-2887,-1861,-1077,142,-154,-685,946,579,3072,1960,-2778,-1821,-1142,174,-207,-715,959,657,3014,1931]' AS INT[]),
      ("_fs_group" * 10) + COALESCE(
        LIST_EXTRACT(
          [0, 1, 2, 3, 4, 5, 6, 7, 8, 9],
          LIST_POSITION(
            [
              '$5k-$7k', 'R&D', 'O''Brien', '50% :z',
              CHR(123) || '{ x }} <% y %>',
              'a' || CHR(92) || 'b',
              'É', 'é', 'Web', 'e'
            ],
            CAST("source" AS TEXT) COLLATE "C"
          )
        ),
        LIST_EXTRACT(
          [0, 1, 2, 3, 4, 5, 6, 7, 8, 9],
          LIST_POSITION(
            [
              '$5k-$7k', 'r&d', 'o''brien', '50% :z',
              CHR(123) || '{ x }} <% y %>',
              'a' || CHR(92) || 'b',
              'É', 'é', 'web', 'e'
            ],
            COALESCE(
              TRANSLATE(
                TRIM(CAST("source" AS TEXT) COLLATE "C", ' ' || CHR(9) || CHR(10) || CHR(13)),
                'ABCDEFGHIJKLMNOPQRSTUVWXYZ', 'abcdefghijklmnopqrstuvwxyz'
              ),
              ''
            )
          )
        )
      ) + 1
    ) AS "_fs_points_1",
    LIST_EXTRACT(
      [-1198, 164, 1706, -2772, -1154, 160, 1649, -2600, -1167, 161, 1649, -2648, -1149, 157, 1602, -2599],
      ("_fs_group" * 4) + CASE
        WHEN (CAST("amount" AS DOUBLE) IS NULL) OR ISNAN(CAST("amount" AS DOUBLE)) THEN NULL
        WHEN CAST("amount" AS DOUBLE) = -9 THEN 3
        WHEN CAST("amount" AS DOUBLE) < CAST('0.1' AS DOUBLE) THEN 0
        WHEN CAST("amount" AS DOUBLE) < CAST('0.3' AS DOUBLE) THEN 1
        ELSE 2
      END + 1
    ) AS "_fs_points_2",
    LIST_EXTRACT(
      [-1194, 1143, -1200, 1132, -1194, 1136, -1187, 1133],
      (
        "_fs_group" * 2
      ) + LIST_EXTRACT([0, 1], LIST_POSITION([0, 1], CAST(CASE WHEN "owner" THEN 1 WHEN NOT "owner" THEN 0 END AS DOUBLE))) + 1
    ) AS "_fs_points_3",
    LIST_EXTRACT(
      [-1279, -107, 1495, -1251, -118, 1465, -1272, -109, 1471, -1289, -107, 1463],
      ("_fs_group" * 3) + LIST_EXTRACT([0, 1, 2], LIST_POSITION([-86400, 0, 2214086400], "_fs_value_4")) + 1
    ) AS "_fs_points_4",
    LIST_EXTRACT(
      [-1482, -48, 1528, -1473, 5, 1525, -1472, -19, 1522, -1465, -14, 1514],
      (
        "_fs_group" * 3
      ) + LIST_EXTRACT([0, 1, 2], LIST_POSITION([-1, 1710037800, 2208988800], "_fs_value_5")) + 1
    ) AS "_fs_points_5",
    LIST_EXTRACT(
      [-1123, 1098, -1160, 1160, -1151, 1136, -1170, 1149],
      ("_fs_group" * 2) + LIST_EXTRACT([0, 1], LIST_POSITION([978307200, 1719835200], "_fs_value_6")) + 1
    ) AS "_fs_points_6"
  FROM "_fs_read" AS "_fs_source"
), "_fs_summed" AS (
  SELECT
    *,
    CASE "_fs_group" WHEN 0 THEN 942 WHEN 1 THEN 145 WHEN 2 THEN 431 WHEN 3 THEN 302 END AS "_fs_cutoff",
    ("_fs_points_1" IS NULL)
    OR ("_fs_points_2" IS NULL)
    OR ("_fs_points_3" IS NULL)
    OR ("_fs_points_4" IS NULL)
    OR ("_fs_points_5" IS NULL)
    OR ("_fs_points_6" IS NULL) AS "_fs_unseen",
    COALESCE("_fs_points_1", 0) + COALESCE("_fs_points_2", 0) + COALESCE("_fs_points_3", 0) + COALESCE("_fs_points_4", 0) + COALESCE("_fs_points_5", 0) + COALESCE("_fs_points_6", 0) AS "_fs_score"
  FROM "_fs_pointed" AS "_fs_source"
), "_fs_decided" AS (
  SELECT
    *,
    "_fs_score" >= "_fs_cutoff" AS "_fs_decision",
    CASE
      WHEN "_fs_group" IS NULL THEN 'unknown_group'
      WHEN (
        (CAST("amount" AS DOUBLE) < CAST('-6.9' AS DOUBLE))
        OR (CAST("amount" AS DOUBLE) > CAST('13.95' AS DOUBLE))
      )
      AND (NOT ((CAST("amount" AS DOUBLE) IS NULL) OR ISNAN(CAST("amount" AS DOUBLE))))
      AND (CAST("amount" AS DOUBLE) <> -9) THEN 'out_of_range'
      WHEN CASE
        WHEN "_fs_unseen" THEN (
          CASE
            WHEN CASE
              WHEN (CAST("source" AS TEXT) COLLATE "C") > '!' THEN FALSE
              ELSE COALESCE(TRIM(CAST("source" AS TEXT) COLLATE "C", ' ' || CHR(9) || CHR(10) || CHR(13)), '') = ''
            END THEN 1
            ELSE 0
          END + CASE WHEN (
            CAST("amount" AS DOUBLE) IS NULL
          ) OR ISNAN(CAST("amount" AS DOUBLE)) THEN 1 ELSE 0 END + CASE
            WHEN (CAST(CASE WHEN "owner" THEN 1 WHEN NOT "owner" THEN 0 END AS DOUBLE) IS NULL)
            OR ISNAN(CAST(CASE WHEN "owner" THEN 1 WHEN NOT "owner" THEN 0 END AS DOUBLE)) THEN 1
            ELSE 0
          END + CASE WHEN ("_fs_value_4" IS NULL) OR ISNAN("_fs_value_4") THEN 1 ELSE 0 END + CASE WHEN (
            "_fs_value_5" IS NULL
          ) OR ISNAN("_fs_value_5") THEN 1 ELSE 0 END + CASE WHEN (
            "_fs_value_6" IS NULL
          ) OR ISNAN("_fs_value_6") THEN 1 ELSE 0 END
        ) > 3
      END THEN 'mostly_missing'
      WHEN "_fs_group" IN (2) THEN 'pooled_group'
      WHEN "_fs_unseen" THEN 'unseen_value'
      ELSE 'ok'
    END AS "_fs_status",
    CASE "_fs_group"
      WHEN 0 THEN CAST('-0.464' AS DOUBLE) + (CAST('0.000838' AS DOUBLE) * CAST("_fs_score" AS DOUBLE))
      WHEN 1 THEN CAST('-0.292' AS DOUBLE) + (CAST('0.000832' AS DOUBLE) * CAST("_fs_score" AS DOUBLE))
      WHEN 2 THEN CAST('-0.389' AS DOUBLE) + (CAST('0.000911' AS DOUBLE) * CAST("_fs_score" AS DOUBLE))
      WHEN 3 THEN CAST('-0.35' AS DOUBLE) + (CAST('0.000816' AS DOUBLE) * CAST("_fs_score" AS DOUBLE))
    END AS "_fs_log_odds"
  FROM "_fs_summed" AS "_fs_source"
), "_fs_ranked_0" AS (
  SELECT
    *,
    COALESCE(
      LIST_EXTRACT(
        CAST('[60,48,12,0,0,6,0,0,0,0,66,54,24,0,0,12,0,0,0,0,78,66,36,0,0,24,0,0,0,0,72,60,30,0,6,18,0,0,0,0]' AS INT[]),
        ("_fs_group" * 10) + COALESCE(
          LIST_EXTRACT(
            [0, 1, 2, 3, 4, 5, 6, 7, 8, 9],
            LIST_POSITION(
              [
                '$5k-$7k', 'R&D', 'O''Brien', '50% :z',
                CHR(123) || '{ x }} <% y %>',
                'a' || CHR(92) || 'b',
                'É', 'é', 'Web', 'e'
              ],
              CAST("source" AS TEXT) COLLATE "C"
            )
          ),
          LIST_EXTRACT(
            [0, 1, 2, 3, 4, 5, 6, 7, 8, 9],
            LIST_POSITION(
              [
                '$5k-$7k', 'r&d', 'o''brien', '50% :z',
                CHR(123) || '{ x }} <% y %>',
                'a' || CHR(92) || 'b',
                'É', 'é', 'web', 'e'
              ],
              COALESCE(
                TRANSLATE(
                  TRIM(CAST("source" AS TEXT) COLLATE "C", ' ' || CHR(9) || CHR(10) || CHR(13)),
                  'ABCDEFGHIJKLMNOPQRSTUVWXYZ', 'abcdefghijklmnopqrstuvwxyz'
                ),
                ''
              )
            )
          )
        ) + 1
      ),
      CASE "_fs_group" WHEN 0 THEN 0 WHEN 1 THEN 0 WHEN 2 THEN 0 WHEN 3 THEN 0 END
    ) AS "_fs_rank_1",
    COALESCE(
      LIST_EXTRACT(
        [19, 0, 0, 55, 19, 0, 0, 61, 43, 0, 0, 73, 25, 0, 0, 67],
        ("_fs_group" * 4) + CASE
          WHEN (CAST("amount" AS DOUBLE) IS NULL) OR ISNAN(CAST("amount" AS DOUBLE)) THEN NULL
          WHEN CAST("amount" AS DOUBLE) = -9 THEN 3
          WHEN CAST("amount" AS DOUBLE) < CAST('0.1' AS DOUBLE) THEN 0
          WHEN CAST("amount" AS DOUBLE) < CAST('0.3' AS DOUBLE) THEN 1
          ELSE 2
        END + 1
      ),
      CASE "_fs_group" WHEN 0 THEN 0 WHEN 1 THEN 0 WHEN 2 THEN 0 WHEN 3 THEN 0 END
    ) AS "_fs_rank_2",
    COALESCE(
      LIST_EXTRACT(
        [32, 0, 38, 0, 50, 0, 44, 0],
        (
          "_fs_group" * 2
        ) + LIST_EXTRACT([0, 1], LIST_POSITION([0, 1], CAST(CASE WHEN "owner" THEN 1 WHEN NOT "owner" THEN 0 END AS DOUBLE))) + 1
      ),
      CASE "_fs_group" WHEN 0 THEN 0 WHEN 1 THEN 0 WHEN 2 THEN 0 WHEN 3 THEN 0 END
    ) AS "_fs_rank_3",
    COALESCE(
      LIST_EXTRACT(
        [39, 0, 0, 45, 9, 0, 63, 21, 0, 51, 15, 0],
        ("_fs_group" * 3) + LIST_EXTRACT([0, 1, 2], LIST_POSITION([-86400, 0, 2214086400], "_fs_value_4")) + 1
      ),
      CASE "_fs_group" WHEN 0 THEN 0 WHEN 1 THEN 0 WHEN 2 THEN 15 WHEN 3 THEN 0 END
    ) AS "_fs_rank_4",
    COALESCE(
      LIST_EXTRACT(
        [46, 0, 0, 52, 0, 0, 58, 10, 0, 58, 0, 0],
        (
          "_fs_group" * 3
        ) + LIST_EXTRACT([0, 1, 2], LIST_POSITION([-1, 1710037800, 2208988800], "_fs_value_5")) + 1
      ),
      CASE "_fs_group" WHEN 0 THEN 0 WHEN 1 THEN 0 WHEN 2 THEN 0 WHEN 3 THEN 0 END
    ) AS "_fs_rank_5",
    COALESCE(
      LIST_EXTRACT(
        [29, 0, 35, 0, 35, 0, 41, 0],
        ("_fs_group" * 2) + LIST_EXTRACT([0, 1], LIST_POSITION([978307200, 1719835200], "_fs_value_6")) + 1
      ),
      CASE "_fs_group" WHEN 0 THEN 0 WHEN 1 THEN 0 WHEN 2 THEN 0 WHEN 3 THEN 0 END
    ) AS "_fs_rank_6"
  FROM "_fs_decided" AS "_fs_source"
), "_fs_ranked_1" AS (
  SELECT
    *,
    GREATEST("_fs_rank_1", "_fs_rank_2", "_fs_rank_3", "_fs_rank_4", "_fs_rank_5", "_fs_rank_6") AS "_fs_top_1"
  FROM "_fs_ranked_0" AS "_fs_source"
), "_fs_ranked_2" AS (
  SELECT
    *,
    (
      GREATEST(
        ("_fs_rank_1" - "_fs_top_1") & 127,
        ("_fs_rank_2" - "_fs_top_1") & 127,
        ("_fs_rank_3" - "_fs_top_1") & 127,
        ("_fs_rank_4" - "_fs_top_1") & 127,
        ("_fs_rank_5" - "_fs_top_1") & 127,
        ("_fs_rank_6" - "_fs_top_1") & 127
      ) + "_fs_top_1"
    ) - 128 AS "_fs_top_2"
  FROM "_fs_ranked_1" AS "_fs_source"
), "_fs_outputs" AS (
  SELECT
    *,
    (CAST("_fs_score" AS DOUBLE) - "_fs_cutoff") / 1000 AS "fair_margin",
    CASE WHEN NOT ("_fs_status" IN ('out_of_range')) THEN "_fs_decision" END AS "fair_decision",
    CASE
      WHEN CASE WHEN NOT ("_fs_status" IN ('out_of_range')) THEN "_fs_decision" END THEN 'yes'
      WHEN NOT CASE WHEN NOT ("_fs_status" IN ('out_of_range')) THEN "_fs_decision" END THEN 'no'
    END AS "fair_prediction",
    "_fs_status" AS "fair_status",
    CASE
      WHEN ("_fs_top_1" > 0) AND (NOT ("_fs_cutoff" IS NULL)) THEN LIST_EXTRACT(['R&D''s $1', 'amount', 'owner', 'born', 'clock', 'moment'], (
        "_fs_top_1" % 6
      ) + 1)
    END AS "fair_reason_1",
    CASE
      WHEN ("_fs_top_2" > 0) AND (NOT ("_fs_cutoff" IS NULL)) THEN LIST_EXTRACT(['R&D''s $1', 'amount', 'owner', 'born', 'clock', 'moment'], (
        "_fs_top_2" % 6
      ) + 1)
    END AS "fair_reason_2",
    CAST('1.0' AS DOUBLE) / (
      1 + EXP(
        0 - CASE
          WHEN "_fs_log_odds" < CAST('-35.0' AS DOUBLE) THEN CAST('-35.0' AS DOUBLE)
          WHEN "_fs_log_odds" > CAST('35.0' AS DOUBLE) THEN CAST('35.0' AS DOUBLE)
          ELSE "_fs_log_odds"
        END
      )
    ) AS "fair_probability",
    CAST('487.1228762045055' AS DOUBLE) + (
      CAST('28.85390081777927' AS DOUBLE) * "_fs_log_odds"
    ) AS "fair_score",
    CAST('16aec1a16c8ae1c1' AS TEXT) AS "fair_model"
  FROM "_fs_ranked_2" AS "_fs_source"
)
SELECT
  *
  EXCLUDE ("_fs_value_4", "_fs_value_5", "_fs_value_6", "_fs_group", "_fs_points_1", "_fs_points_2", "_fs_points_3", "_fs_points_4", "_fs_points_5", "_fs_points_6", "_fs_cutoff", "_fs_unseen", "_fs_score", "_fs_decision", "_fs_status", "_fs_log_odds", "_fs_rank_1", "_fs_rank_2", "_fs_rank_3", "_fs_rank_4", "_fs_rank_5", "_fs_rank_6", "_fs_top_1", "_fs_top_2")
FROM "_fs_outputs" AS "_fs_source"
LIMIT 1000
) AS scored
UNION ALL
SELECT 'bands' AS test_name, case_number, fair_status, right_status, fair_margin, right_margin, CASE
  WHEN CASE WHEN ABS(fair_margin - right_margin) < 1e-8 * (1 + ABS(right_margin)) THEN 1 WHEN fair_margin IS NULL AND right_margin IS NULL THEN 1 ELSE 0 END = 0 THEN 'margin'
  WHEN CASE WHEN fair_decision = right_decision THEN 1 WHEN fair_decision IS NULL AND right_decision IS NULL THEN 1 ELSE 0 END = 0 THEN 'decision'
  WHEN CASE WHEN fair_prediction = right_prediction THEN 1 WHEN fair_prediction IS NULL AND right_prediction IS NULL THEN 1 ELSE 0 END = 0 THEN 'prediction'
  WHEN CASE WHEN fair_status = right_status THEN 1 WHEN fair_status IS NULL AND right_status IS NULL THEN 1 ELSE 0 END = 0 THEN 'status'
  WHEN CASE WHEN fair_reason_1 = right_reason_1 THEN 1 WHEN fair_reason_1 IS NULL AND right_reason_1 IS NULL THEN 1 ELSE 0 END = 0 THEN 'reason_1'
END AS wrong_output
FROM (
-- fairsql model a5ccba3179df8e03 (affnb)
WITH "_fs_read" AS (
  SELECT
    *,
    LIST_EXTRACT(
      [0, 1],
      LIST_POSITION(
        [0, 1],
        CAST(CASE
          WHEN (CAST("age" AS DOUBLE) IS NULL) OR ISNAN(CAST("age" AS DOUBLE)) THEN NULL
          WHEN CAST("age" AS DOUBLE) < 40 THEN 0
          ELSE 1
        END AS DOUBLE)
      )
    ) AS "_fs_group"
  FROM (
SELECT 1 AS case_number, CAST('39.0' AS DOUBLE) AS age, CAST('Web' AS TEXT) AS source, CAST('2.594' AS DOUBLE) AS right_margin, TRUE AS right_decision, CAST('yes' AS TEXT) AS right_prediction, CAST('ok' AS TEXT) AS right_status, CAST(NULL AS TEXT) AS right_reason_1
UNION ALL SELECT 2, CAST('39.99999999999999' AS DOUBLE), CAST('Web' AS TEXT), CAST('2.594' AS DOUBLE), TRUE, CAST('yes' AS TEXT), CAST('ok' AS TEXT), CAST(NULL AS TEXT)
UNION ALL SELECT 3, CAST('40.0' AS DOUBLE), CAST('Web' AS TEXT), CAST('2.444' AS DOUBLE), TRUE, CAST('yes' AS TEXT), CAST('ok' AS TEXT), CAST(NULL AS TEXT)
UNION ALL SELECT 4, CAST('40.00000000000001' AS DOUBLE), CAST('Web' AS TEXT), CAST('2.444' AS DOUBLE), TRUE, CAST('yes' AS TEXT), CAST('ok' AS TEXT), CAST(NULL AS TEXT)
UNION ALL SELECT 5, CAST('41.0' AS DOUBLE), CAST('Web' AS TEXT), CAST('2.444' AS DOUBLE), TRUE, CAST('yes' AS TEXT), CAST('ok' AS TEXT), CAST(NULL AS TEXT)
UNION ALL SELECT 6, CAST(NULL AS DOUBLE), CAST('Web' AS TEXT), CAST(NULL AS DOUBLE), NULL, CAST(NULL AS TEXT), CAST('unknown_group' AS TEXT), CAST(NULL AS TEXT)
UNION ALL SELECT 7, CAST('39.0' AS DOUBLE), CAST(CHR(36) || '5k' || CHR(45) || CHR(36) || '7k' AS TEXT), CAST('-3.546' AS DOUBLE), FALSE, CAST('no' AS TEXT), CAST('ok' AS TEXT), CAST('source' AS TEXT)
UNION ALL SELECT 8, CAST('39.0' AS DOUBLE), CAST('R' || CHR(38) || 'D' AS TEXT), CAST('-2.517' AS DOUBLE), FALSE, CAST('no' AS TEXT), CAST('ok' AS TEXT), CAST('source' AS TEXT)
UNION ALL SELECT 9, CAST('39.0' AS DOUBLE), CAST('O' || CHR(39) || 'Brien' AS TEXT), CAST('-1.592' AS DOUBLE), FALSE, CAST('no' AS TEXT), CAST('ok' AS TEXT), CAST('source' AS TEXT)
UNION ALL SELECT 10, CAST('39.0' AS DOUBLE), CAST('a' || CHR(92) || 'b' AS TEXT), CAST('-1.25' AS DOUBLE), FALSE, CAST('no' AS TEXT), CAST('ok' AS TEXT), CAST('source' AS TEXT)
) AS "_fs_source"
), "_fs_pointed" AS (
  SELECT
    *,
    CASE "_fs_group"
      WHEN 0 THEN COALESCE(
        LIST_EXTRACT(
          [-3014, -1985, -1060, 171, -133, -718, 1039, 532, 3126, 1998],
          LIST_POSITION(
            [
              '$5k-$7k', 'R&D', 'O''Brien', '50% :z',
              CHR(123) || '{ x }} <% y %>',
              'a' || CHR(92) || 'b',
              'É', 'é', 'Web', 'e'
            ],
            CAST("source" AS TEXT) COLLATE "C"
          )
        ),
        LIST_EXTRACT(
          [-3014, -1985, -1060, 171, -133, -718, 1039, 532, 3126, 1998],
          LIST_POSITION(
            [
              '$5k-$7k', 'r&d', 'o''brien', '50% :z',
              CHR(123) || '{ x }} <% y %>',
              'a' || CHR(92) || 'b',
              'É', 'é', 'web', 'e'
            ],
            COALESCE(
              TRANSLATE(
                TRIM(CAST("source" AS TEXT) COLLATE "C", ' ' || CHR(9) || CHR(10) || CHR(13)),
                'ABCDEFGHIJKLMNOPQRSTUVWXYZ', 'abcdefghijklmnopqrstuvwxyz'
              ),
              ''
            )
          )
        )
      )
      WHEN 1 THEN COALESCE(
        LIST_EXTRACT(
          [-2811, -1757, -1104, 117, -176, -656, 857, 628, 3072, 1941],
          LIST_POSITION(
            [
              '$5k-$7k', 'R&D', 'O''Brien', '50% :z',
              CHR(123) || '{ x }} <% y %>',
              'a' || CHR(92) || 'b',
              'É', 'é', 'Web', 'e'
            ],
            CAST("source" AS TEXT) COLLATE "C"
          )
        ),
        LIST_EXTRACT(
          [-2811, -1757, -1104, 117, -176, -656, 857, 628, 3072, 1941],
          LIST_POSITION(
            [
              '$5k-$7k', 'r&d', 'o''brien', '50% :z',
              CHR(123) || '{ x }} <% y %>',
              'a' || CHR(92) || 'b',
              'É', 'é', 'web', 'e'
            ],
            COALESCE(
              TRANSLATE(
                TRIM(CAST("source" AS TEXT) COLLATE "C", ' ' || CHR(9) || CHR(10) || CHR(13)),
                'ABCDEFGHIJKLMNOPQRSTUVWXYZ', 'abcdefghijklmnopqrstuvwxyz'
              ),
              ''
            )
          )
        )
      )
    END AS "_fs_points_1"
  FROM "_fs_read" AS "_fs_source"
), "_fs_summed" AS (
  SELECT
    *,
    CASE "_fs_group" WHEN 0 THEN 532 WHEN 1 THEN 628 END AS "_fs_cutoff",
    "_fs_points_1" IS NULL AS "_fs_unseen",
    COALESCE("_fs_points_1", 0) AS "_fs_score"
  FROM "_fs_pointed" AS "_fs_source"
), "_fs_decided" AS (
  SELECT
    *,
    "_fs_score" >= "_fs_cutoff" AS "_fs_decision",
    CASE
      WHEN "_fs_group" IS NULL THEN 'unknown_group'
      WHEN CASE
        WHEN "_fs_unseen" THEN CASE
          WHEN CASE
            WHEN (CAST("source" AS TEXT) COLLATE "C") > '!' THEN FALSE
            ELSE COALESCE(TRIM(CAST("source" AS TEXT) COLLATE "C", ' ' || CHR(9) || CHR(10) || CHR(13)), '') = ''
          END THEN 1
          ELSE 0
        END > 0
      END THEN 'mostly_missing'
      WHEN "_fs_unseen" THEN 'unseen_value'
      ELSE 'ok'
    END AS "_fs_status"
  FROM "_fs_summed" AS "_fs_source"
), "_fs_ranked_0" AS (
  SELECT
    *,
    COALESCE(
      CASE "_fs_group"
        WHEN 0 THEN COALESCE(
          LIST_EXTRACT(
            [4, 3, 2, 0, 0, 1, 0, 0, 0, 0],
            LIST_POSITION(
              [
                '$5k-$7k', 'R&D', 'O''Brien', '50% :z',
                CHR(123) || '{ x }} <% y %>',
                'a' || CHR(92) || 'b',
                'É', 'é', 'Web', 'e'
              ],
              CAST("source" AS TEXT) COLLATE "C"
            )
          ),
          LIST_EXTRACT(
            [4, 3, 2, 0, 0, 1, 0, 0, 0, 0],
            LIST_POSITION(
              [
                '$5k-$7k', 'r&d', 'o''brien', '50% :z',
                CHR(123) || '{ x }} <% y %>',
                'a' || CHR(92) || 'b',
                'É', 'é', 'web', 'e'
              ],
              COALESCE(
                TRANSLATE(
                  TRIM(CAST("source" AS TEXT) COLLATE "C", ' ' || CHR(9) || CHR(10) || CHR(13)),
                  'ABCDEFGHIJKLMNOPQRSTUVWXYZ', 'abcdefghijklmnopqrstuvwxyz'
                ),
                ''
              )
            )
          )
        )
        WHEN 1 THEN COALESCE(
          LIST_EXTRACT(
            [5, 4, 3, 0, 1, 2, 0, 0, 0, 0],
            LIST_POSITION(
              [
                '$5k-$7k', 'R&D', 'O''Brien', '50% :z',
                CHR(123) || '{ x }} <% y %>',
                'a' || CHR(92) || 'b',
                'É', 'é', 'Web', 'e'
              ],
              CAST("source" AS TEXT) COLLATE "C"
            )
          ),
          LIST_EXTRACT(
            [5, 4, 3, 0, 1, 2, 0, 0, 0, 0],
            LIST_POSITION(
              [
                '$5k-$7k', 'r&d', 'o''brien', '50% :z',
                CHR(123) || '{ x }} <% y %>',
                'a' || CHR(92) || 'b',
                'É', 'é', 'web', 'e'
              ],
              COALESCE(
                TRANSLATE(
                  TRIM(CAST("source" AS TEXT) COLLATE "C", ' ' || CHR(9) || CHR(10) || CHR(13)),
                  'ABCDEFGHIJKLMNOPQRSTUVWXYZ', 'abcdefghijklmnopqrstuvwxyz'
                ),
                ''
              )
            )
          )
        )
      END,
      CASE "_fs_group" WHEN 0 THEN 0 WHEN 1 THEN 0 END
    ) AS "_fs_rank_1"
  FROM "_fs_decided" AS "_fs_source"
), "_fs_ranked_1" AS (
  SELECT
    *,
    "_fs_rank_1" AS "_fs_top_1"
  FROM "_fs_ranked_0" AS "_fs_source"
), "_fs_outputs" AS (
  SELECT
    *,
    (CAST("_fs_score" AS DOUBLE) - "_fs_cutoff") / 1000 AS "fair_margin",
    "_fs_decision" AS "fair_decision",
    CASE WHEN "_fs_decision" THEN 'yes' WHEN NOT "_fs_decision" THEN 'no' END AS "fair_prediction",
    "_fs_status" AS "fair_status",
    CASE
      WHEN ("_fs_top_1" > 0) AND (NOT ("_fs_cutoff" IS NULL)) THEN LIST_EXTRACT(['source'], (
        "_fs_top_1" % 1
      ) + 1)
    END AS "fair_reason_1"
  FROM "_fs_ranked_1" AS "_fs_source"
)
SELECT
  *
  EXCLUDE ("_fs_group", "_fs_points_1", "_fs_cutoff", "_fs_unseen", "_fs_score", "_fs_decision", "_fs_status", "_fs_rank_1", "_fs_top_1")
FROM "_fs_outputs" AS "_fs_source"
LIMIT 1000
) AS scored
UNION ALL
SELECT 'cutoffs' AS test_name, case_number, fair_status, right_status, fair_margin, right_margin, CASE
  WHEN CASE WHEN ABS(fair_margin - right_margin) < 1e-8 * (1 + ABS(right_margin)) THEN 1 WHEN fair_margin IS NULL AND right_margin IS NULL THEN 1 ELSE 0 END = 0 THEN 'margin'
  WHEN CASE WHEN fair_decision = right_decision THEN 1 WHEN fair_decision IS NULL AND right_decision IS NULL THEN 1 ELSE 0 END = 0 THEN 'decision'
  WHEN CASE WHEN fair_prediction = right_prediction THEN 1 WHEN fair_prediction IS NULL AND right_prediction IS NULL THEN 1 ELSE 0 END = 0 THEN 'prediction'
  WHEN CASE WHEN fair_status = right_status THEN 1 WHEN fair_status IS NULL AND right_status IS NULL THEN 1 ELSE 0 END = 0 THEN 'status'
END AS wrong_output
FROM (
-- fairsql model e1ae53dc016aa3e3 (calibrate)
WITH "_fs_read" AS (
  SELECT
    *,
    COALESCE(
      LIST_EXTRACT([0, 1, 2], LIST_POSITION(['F', 'M', 'X'], CAST("sex" AS TEXT) COLLATE "C")),
      LIST_EXTRACT(
        [0, 1, 2],
        LIST_POSITION(
          ['f', 'm', 'x'],
          COALESCE(
            TRANSLATE(
              TRIM(CAST("sex" AS TEXT) COLLATE "C", ' ' || CHR(9) || CHR(10) || CHR(13)),
              'ABCDEFGHIJKLMNOPQRSTUVWXYZ', 'abcdefghijklmnopqrstuvwxyz'
            ),
            ''
          )
        )
      )
    ) AS "_fs_group"
  FROM (
SELECT 1 AS case_number, CAST('F' AS TEXT) AS sex, CAST('0.5' AS DOUBLE) AS risk, CAST('-0.162' AS DOUBLE) AS right_margin, FALSE AS right_decision, FALSE AS right_prediction, CAST('ok' AS TEXT) AS right_status
UNION ALL SELECT 2, CAST('F' AS TEXT), CAST('0.6619999999999999' AS DOUBLE), CAST('-0.0' AS DOUBLE), FALSE, FALSE, CAST('ok' AS TEXT)
UNION ALL SELECT 3, CAST('F' AS TEXT), CAST('0.662' AS DOUBLE), CAST('0.0' AS DOUBLE), TRUE, TRUE, CAST('ok' AS TEXT)
UNION ALL SELECT 4, CAST('F' AS TEXT), CAST('0.6620000000000001' AS DOUBLE), CAST('0.0' AS DOUBLE), TRUE, TRUE, CAST('ok' AS TEXT)
UNION ALL SELECT 5, CAST('F' AS TEXT), CAST('NaN' AS DOUBLE), CAST(NULL AS DOUBLE), NULL, NULL, CAST('missing_score' AS TEXT)
UNION ALL SELECT 6, CAST('F' AS TEXT), CAST(NULL AS DOUBLE), CAST(NULL AS DOUBLE), NULL, NULL, CAST('missing_score' AS TEXT)
) AS "_fs_source"
), "_fs_summed" AS (
  SELECT
    *,
    CASE "_fs_group"
      WHEN 0 THEN CAST('0.662' AS DOUBLE)
      WHEN 1 THEN CAST('0.664' AS DOUBLE)
      WHEN 2 THEN CAST('0.702' AS DOUBLE)
    END AS "_fs_cutoff",
    CASE
      WHEN (CAST("risk" AS DOUBLE) IS NULL) OR ISNAN(CAST("risk" AS DOUBLE)) THEN NULL
      ELSE CAST("risk" AS DOUBLE)
    END AS "_fs_score"
  FROM "_fs_read" AS "_fs_source"
), "_fs_decided" AS (
  SELECT
    *,
    "_fs_score" >= "_fs_cutoff" AS "_fs_decision",
    CASE
      WHEN "_fs_group" IS NULL THEN 'unknown_group'
      WHEN "_fs_score" IS NULL THEN 'missing_score'
      WHEN (
        (CAST("risk" AS DOUBLE) < CAST('-0.999' AS DOUBLE))
        OR (CAST("risk" AS DOUBLE) > CAST('1.998' AS DOUBLE))
      )
      AND (NOT ((CAST("risk" AS DOUBLE) IS NULL) OR ISNAN(CAST("risk" AS DOUBLE)))) THEN 'out_of_range'
      ELSE 'ok'
    END AS "_fs_status"
  FROM "_fs_summed" AS "_fs_source"
), "_fs_outputs" AS (
  SELECT
    *,
    CAST("_fs_score" AS DOUBLE) - "_fs_cutoff" AS "fair_margin",
    "_fs_decision" AS "fair_decision",
    "_fs_decision" AS "fair_prediction",
    "_fs_status" AS "fair_status"
  FROM "_fs_decided" AS "_fs_source"
)
SELECT
  *
  EXCLUDE ("_fs_group", "_fs_cutoff", "_fs_score", "_fs_decision", "_fs_status")
FROM "_fs_outputs" AS "_fs_source"
LIMIT 1000
) AS scored
UNION ALL
SELECT 'ties' AS test_name, case_number, fair_status, right_status, fair_margin, right_margin, CASE
  WHEN CASE WHEN ABS(fair_margin - right_margin) < 1e-8 * (1 + ABS(right_margin)) THEN 1 WHEN fair_margin IS NULL AND right_margin IS NULL THEN 1 ELSE 0 END = 0 THEN 'margin'
  WHEN CASE WHEN fair_decision = right_decision THEN 1 WHEN fair_decision IS NULL AND right_decision IS NULL THEN 1 ELSE 0 END = 0 THEN 'decision'
  WHEN CASE WHEN fair_prediction = right_prediction THEN 1 WHEN fair_prediction IS NULL AND right_prediction IS NULL THEN 1 ELSE 0 END = 0 THEN 'prediction'
  WHEN CASE WHEN fair_status = right_status THEN 1 WHEN fair_status IS NULL AND right_status IS NULL THEN 1 ELSE 0 END = 0 THEN 'status'
END AS wrong_output
FROM (
-- fairsql model c923acdc3fbc5e2e (affnb)
WITH "_fs_read" AS (
  SELECT
    *,
    COALESCE(
      LIST_EXTRACT([0, 1, 2, 3], LIST_POSITION(['F', 'M', 'rare', 'X'], CAST("sex" AS TEXT) COLLATE "C")),
      LIST_EXTRACT(
        [0, 1, 2, 3],
        LIST_POSITION(
          ['f', 'm', 'rare', 'x'],
          COALESCE(
            TRANSLATE(
              TRIM(CAST("sex" AS TEXT) COLLATE "C", ' ' || CHR(9) || CHR(10) || CHR(13)),
              'ABCDEFGHIJKLMNOPQRSTUVWXYZ', 'abcdefghijklmnopqrstuvwxyz'
            ),
            ''
          )
        )
      )
    ) AS "_fs_group"
  FROM (
SELECT 1 AS case_number, CAST('F' AS TEXT) AS sex, FALSE AS owner, 0 AS id, CAST('-2.337' AS DOUBLE) AS right_margin, FALSE AS right_decision, CAST('no' AS TEXT) AS right_prediction, CAST('ok' AS TEXT) AS right_status
UNION ALL SELECT 2, CAST('F' AS TEXT), FALSE, 1, CAST('-2.337' AS DOUBLE), FALSE, CAST('no' AS TEXT), CAST('ok' AS TEXT)
UNION ALL SELECT 3, CAST('F' AS TEXT), FALSE, 2, CAST('-2.337' AS DOUBLE), FALSE, CAST('no' AS TEXT), CAST('ok' AS TEXT)
UNION ALL SELECT 4, CAST('F' AS TEXT), FALSE, 3, CAST('-2.337' AS DOUBLE), FALSE, CAST('no' AS TEXT), CAST('ok' AS TEXT)
UNION ALL SELECT 5, CAST('F' AS TEXT), FALSE, 4, CAST('-2.337' AS DOUBLE), FALSE, CAST('no' AS TEXT), CAST('ok' AS TEXT)
UNION ALL SELECT 6, CAST('F' AS TEXT), FALSE, 5, CAST('-2.337' AS DOUBLE), FALSE, CAST('no' AS TEXT), CAST('ok' AS TEXT)
UNION ALL SELECT 7, CAST('F' AS TEXT), TRUE, 0, CAST('0.0' AS DOUBLE), TRUE, CAST('yes' AS TEXT), CAST('ok' AS TEXT)
UNION ALL SELECT 8, CAST('F' AS TEXT), TRUE, 1, CAST('0.0' AS DOUBLE), TRUE, CAST('yes' AS TEXT), CAST('ok' AS TEXT)
UNION ALL SELECT 9, CAST('F' AS TEXT), TRUE, 2, CAST('0.0' AS DOUBLE), TRUE, CAST('yes' AS TEXT), CAST('ok' AS TEXT)
UNION ALL SELECT 10, CAST('F' AS TEXT), TRUE, 3, CAST('0.0' AS DOUBLE), TRUE, CAST('yes' AS TEXT), CAST('ok' AS TEXT)
UNION ALL SELECT 11, CAST('F' AS TEXT), TRUE, 4, CAST('0.0' AS DOUBLE), TRUE, CAST('yes' AS TEXT), CAST('ok' AS TEXT)
UNION ALL SELECT 12, CAST('F' AS TEXT), TRUE, 5, CAST('0.0' AS DOUBLE), TRUE, CAST('yes' AS TEXT), CAST('ok' AS TEXT)
) AS "_fs_source"
), "_fs_pointed" AS (
  SELECT
    *,
    LIST_EXTRACT(
      [-1194, 1143, -1200, 1132, -1194, 1136, -1187, 1133],
      (
        "_fs_group" * 2
      ) + LIST_EXTRACT([0, 1], LIST_POSITION([0, 1], CAST(CASE WHEN "owner" THEN 1 WHEN NOT "owner" THEN 0 END AS DOUBLE))) + 1
    ) AS "_fs_points_1"
  FROM "_fs_read" AS "_fs_source"
), "_fs_summed" AS (
  SELECT
    *,
    CASE "_fs_group" WHEN 0 THEN 1143 WHEN 1 THEN 1132 WHEN 2 THEN 1136 WHEN 3 THEN 1133 END AS "_fs_cutoff",
    "_fs_points_1" IS NULL AS "_fs_unseen",
    COALESCE("_fs_points_1", 0) AS "_fs_score"
  FROM "_fs_pointed" AS "_fs_source"
), "_fs_decided" AS (
  SELECT
    *,
    CASE
      WHEN "_fs_score" = "_fs_cutoff" THEN CAST('0x' || SUBSTRING(MD5(COALESCE(CAST("id" AS TEXT) COLLATE "C", '')), 1, 13) AS BIGINT) >= CASE "_fs_group"
        WHEN 0 THEN 407433413034345
        WHEN 1 THEN 720229613541537
        WHEN 2 THEN 490638863656292
        WHEN 3 THEN 405484718228630
      END
      ELSE "_fs_score" > "_fs_cutoff"
    END AS "_fs_decision",
    CASE
      WHEN "_fs_group" IS NULL THEN 'unknown_group'
      WHEN CASE
        WHEN "_fs_unseen" THEN CASE
          WHEN (CAST(CASE WHEN "owner" THEN 1 WHEN NOT "owner" THEN 0 END AS DOUBLE) IS NULL)
          OR ISNAN(CAST(CASE WHEN "owner" THEN 1 WHEN NOT "owner" THEN 0 END AS DOUBLE)) THEN 1
          ELSE 0
        END > 0
      END THEN 'mostly_missing'
      WHEN "_fs_group" IN (2) THEN 'pooled_group'
      WHEN "_fs_unseen" THEN 'unseen_value'
      ELSE 'ok'
    END AS "_fs_status"
  FROM "_fs_summed" AS "_fs_source"
), "_fs_outputs" AS (
  SELECT
    *,
    (CAST("_fs_score" AS DOUBLE) - "_fs_cutoff") / 1000 AS "fair_margin",
    "_fs_decision" AS "fair_decision",
    CASE WHEN "_fs_decision" THEN 'yes' WHEN NOT "_fs_decision" THEN 'no' END AS "fair_prediction",
    "_fs_status" AS "fair_status"
  FROM "_fs_decided" AS "_fs_source"
)
SELECT
  *
  EXCLUDE ("_fs_group", "_fs_points_1", "_fs_cutoff", "_fs_unseen", "_fs_score", "_fs_decision", "_fs_status")
FROM "_fs_outputs" AS "_fs_source"
LIMIT 1000
) AS scored
) AS checked
WHERE wrong_output IS NOT NULL;
