-- fairsql's self-test for spark. It reads no table and writes nothing.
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
WITH `_fs_read` AS (
  SELECT
    *,
    CAST(CAST(UNIX_DATE(`born`) AS BIGINT) * 86400 AS DOUBLE) + 0 AS `_fs_value_4`,
    CAST((CAST(UNIX_DATE(CAST(`clock` AS DATE)) AS BIGINT) * 86400) + (HOUR(`clock`) * 3600) + (
      MINUTE(`clock`) * 60
    ) + (SECOND(`clock`) * 1) AS DOUBLE) + 0 AS `_fs_value_5`,
    CAST(UNIX_SECONDS(`moment`) AS DOUBLE) + 0 AS `_fs_value_6`,
    CASE CAST(`sex` AS STRING)
      WHEN 'F' THEN 0
      WHEN 'M' THEN 1
      WHEN 'rare' THEN 2
      WHEN 'X' THEN 3
      ELSE CASE COALESCE(
          TRANSLATE(
            BTRIM(CAST(`sex` AS STRING), ' ' || CHR(9) || CHR(10) || CHR(13)),
            'ABCDEFGHIJKLMNOPQRSTUVWXYZ', 'abcdefghijklmnopqrstuvwxyz'
          ),
          ''
        )
        WHEN 'f' THEN 0
        WHEN 'm' THEN 1
        WHEN 'rare' THEN 2
        WHEN 'x' THEN 3
      END
    END AS `_fs_group`
  FROM (
SELECT * FROM VALUES
(1, CAST('F' AS STRING), CAST('R' || CHR(38) || 'D' AS STRING), CAST('0.05' AS DOUBLE), TRUE, CAST('1970-01-01' AS DATE), CAST('2024-03-10 02:30:00' AS TIMESTAMP_NTZ), CAST('2024-07-01 12:00:00+00:00' AS TIMESTAMP), CAST('-1.96' AS DOUBLE), FALSE, CAST('no' AS STRING), CAST('ok' AS STRING), CAST('R' || CHR(38) || 'D' || CHR(39) || 's ' || CHR(36) || '1' AS STRING), CAST('amount' AS STRING), CAST('0.211303849' AS DOUBLE), CAST('449.1198651' AS DOUBLE), CAST('16aec1a16c8ae1c1' AS STRING)),
(2, CAST('M' AS STRING), CAST('R' || CHR(38) || 'D' AS STRING), CAST('0.05' AS DOUBLE), TRUE, CAST('1970-01-01' AS DATE), CAST('2024-03-10 02:30:00' AS TIMESTAMP_NTZ), CAST('2024-07-01 12:00:00+00:00' AS TIMESTAMP), CAST('-0.993' AS DOUBLE), FALSE, CAST('no' AS STRING), CAST('ok' AS STRING), CAST('R' || CHR(38) || 'D' || CHR(39) || 's ' || CHR(36) || '1' AS STRING), CAST('amount' AS STRING), CAST('0.269426149' AS DOUBLE), CAST('458.340071398' AS DOUBLE), CAST('16aec1a16c8ae1c1' AS STRING)),
(3, CAST(' x' || CHR(9) AS STRING), CAST('R' || CHR(38) || 'D' AS STRING), CAST('0.05' AS DOUBLE), TRUE, CAST('1970-01-01' AS DATE), CAST('2024-03-10 02:30:00' AS TIMESTAMP_NTZ), CAST('2024-07-01 12:00:00+00:00' AS TIMESTAMP), CAST('-1.111' AS DOUBLE), FALSE, CAST('no' AS STRING), CAST('ok' AS STRING), CAST('R' || CHR(38) || 'D' || CHR(39) || 's ' || CHR(36) || '1' AS STRING), CAST('amount' AS STRING), CAST('0.266951671' AS DOUBLE), CAST('457.976281417' AS DOUBLE), CAST('16aec1a16c8ae1c1' AS STRING)),
(4, CAST('rare' AS STRING), CAST('R' || CHR(38) || 'D' AS STRING), CAST('0.05' AS DOUBLE), TRUE, CAST('1970-01-01' AS DATE), CAST('2024-03-10 02:30:00' AS TIMESTAMP_NTZ), CAST('2024-07-01 12:00:00+00:00' AS TIMESTAMP), CAST('-1.315' AS DOUBLE), FALSE, CAST('no' AS STRING), CAST('pooled_group' AS STRING), CAST('R' || CHR(38) || 'D' || CHR(39) || 's ' || CHR(36) || '1' AS STRING), CAST('amount' AS STRING), CAST('0.232486484' AS DOUBLE), CAST('452.661969964' AS DOUBLE), CAST('16aec1a16c8ae1c1' AS STRING)),
(5, CAST(CHR(63) AS STRING), CAST('R' || CHR(38) || 'D' AS STRING), CAST('0.05' AS DOUBLE), TRUE, CAST('1970-01-01' AS DATE), CAST('2024-03-10 02:30:00' AS TIMESTAMP_NTZ), CAST('2024-07-01 12:00:00+00:00' AS TIMESTAMP), CAST(NULL AS DOUBLE), NULL, CAST(NULL AS STRING), CAST('unknown_group' AS STRING), CAST(NULL AS STRING), CAST(NULL AS STRING), CAST(NULL AS DOUBLE), CAST(NULL AS DOUBLE), CAST('16aec1a16c8ae1c1' AS STRING)),
(6, CAST(NULL AS STRING), CAST('R' || CHR(38) || 'D' AS STRING), CAST('0.05' AS DOUBLE), TRUE, CAST('1970-01-01' AS DATE), CAST('2024-03-10 02:30:00' AS TIMESTAMP_NTZ), CAST('2024-07-01 12:00:00+00:00' AS TIMESTAMP), CAST(NULL AS DOUBLE), NULL, CAST(NULL AS STRING), CAST('unknown_group' AS STRING), CAST(NULL AS STRING), CAST(NULL AS STRING), CAST(NULL AS DOUBLE), CAST(NULL AS DOUBLE), CAST('16aec1a16c8ae1c1' AS STRING)),
(7, CAST('F' AS STRING), CAST(CHR(36) || '5k' || CHR(45) || CHR(36) || '7k' AS STRING), CAST('0.05' AS DOUBLE), TRUE, CAST('1970-01-01' AS DATE), CAST('2024-03-10 02:30:00' AS TIMESTAMP_NTZ), CAST('2024-07-01 12:00:00+00:00' AS TIMESTAMP), CAST('-3.154' AS DOUBLE), FALSE, CAST('no' AS STRING), CAST('ok' AS STRING), CAST('R' || CHR(38) || 'D' || CHR(39) || 's ' || CHR(36) || '1' AS STRING), CAST('amount' AS STRING), CAST('0.089671217' AS DOUBLE), CAST('420.249459851' AS DOUBLE), CAST('16aec1a16c8ae1c1' AS STRING)),
(8, CAST('F' AS STRING), CAST('R' || CHR(38) || 'D' AS STRING), CAST('0.05' AS DOUBLE), TRUE, CAST('1970-01-01' AS DATE), CAST('2024-03-10 02:30:00' AS TIMESTAMP_NTZ), CAST('2024-07-01 12:00:00+00:00' AS TIMESTAMP), CAST('-1.96' AS DOUBLE), FALSE, CAST('no' AS STRING), CAST('ok' AS STRING), CAST('R' || CHR(38) || 'D' || CHR(39) || 's ' || CHR(36) || '1' AS STRING), CAST('amount' AS STRING), CAST('0.211303849' AS DOUBLE), CAST('449.1198651' AS DOUBLE), CAST('16aec1a16c8ae1c1' AS STRING)),
(9, CAST('F' AS STRING), CAST('O' || CHR(39) || 'Brien' AS STRING), CAST('0.05' AS DOUBLE), TRUE, CAST('1970-01-01' AS DATE), CAST('2024-03-10 02:30:00' AS TIMESTAMP_NTZ), CAST('2024-07-01 12:00:00+00:00' AS TIMESTAMP), CAST('-1.053' AS DOUBLE), FALSE, CAST('no' AS STRING), CAST('ok' AS STRING), CAST('amount' AS STRING), CAST('R' || CHR(38) || 'D' || CHR(39) || 's ' || CHR(36) || '1' AS STRING), CAST('0.364237717' AS DOUBLE), CAST('471.050734079' AS DOUBLE), CAST('16aec1a16c8ae1c1' AS STRING)),
(10, CAST('F' AS STRING), CAST('a' || CHR(92) || 'b' AS STRING), CAST('0.05' AS DOUBLE), TRUE, CAST('1970-01-01' AS DATE), CAST('2024-03-10 02:30:00' AS TIMESTAMP_NTZ), CAST('2024-07-01 12:00:00+00:00' AS TIMESTAMP), CAST('-0.683' AS DOUBLE), FALSE, CAST('no' AS STRING), CAST('ok' AS STRING), CAST('amount' AS STRING), CAST('R' || CHR(38) || 'D' || CHR(39) || 's ' || CHR(36) || '1' AS STRING), CAST('0.43857238' AS DOUBLE), CAST('479.997174566' AS DOUBLE), CAST('16aec1a16c8ae1c1' AS STRING)),
(11, CAST('F' AS STRING), CAST(CHR(123) || CHR(123) || ' x ' || CHR(125) || CHR(125) || ' ' || CHR(60) || CHR(37) || ' y ' || CHR(37) || CHR(62) AS STRING), CAST('0.05' AS DOUBLE), TRUE, CAST('1970-01-01' AS DATE), CAST('2024-03-10 02:30:00' AS TIMESTAMP_NTZ), CAST('2024-07-01 12:00:00+00:00' AS TIMESTAMP), CAST('-0.198' AS DOUBLE), FALSE, CAST('no' AS STRING), CAST('ok' AS STRING), CAST('amount' AS STRING), CAST(NULL AS STRING), CAST('0.539783723' AS DOUBLE), CAST('491.724265476' AS DOUBLE), CAST('16aec1a16c8ae1c1' AS STRING)),
(12, CAST('F' AS STRING), CAST('50' || CHR(37) || ' ' || CHR(58) || 'z' AS STRING), CAST('0.05' AS DOUBLE), TRUE, CAST('1970-01-01' AS DATE), CAST('2024-03-10 02:30:00' AS TIMESTAMP_NTZ), CAST('2024-07-01 12:00:00+00:00' AS TIMESTAMP), CAST('0.071' AS DOUBLE), TRUE, CAST('yes' AS STRING), CAST('ok' AS STRING), CAST('amount' AS STRING), CAST(NULL AS STRING), CAST('0.595052932' AS DOUBLE), CAST('498.228569506' AS DOUBLE), CAST('16aec1a16c8ae1c1' AS STRING)),
(13, CAST('F' AS STRING), CAST('é' AS STRING), CAST('0.05' AS DOUBLE), TRUE, CAST('1970-01-01' AS DATE), CAST('2024-03-10 02:30:00' AS TIMESTAMP_NTZ), CAST('2024-07-01 12:00:00+00:00' AS TIMESTAMP), CAST('0.473' AS DOUBLE), TRUE, CAST('yes' AS STRING), CAST('ok' AS STRING), CAST('amount' AS STRING), CAST(NULL AS STRING), CAST('0.672996664' AS DOUBLE), CAST('507.948756198' AS DOUBLE), CAST('16aec1a16c8ae1c1' AS STRING)),
(14, CAST('F' AS STRING), CAST('É' AS STRING), CAST('0.05' AS DOUBLE), TRUE, CAST('1970-01-01' AS DATE), CAST('2024-03-10 02:30:00' AS TIMESTAMP_NTZ), CAST('2024-07-01 12:00:00+00:00' AS TIMESTAMP), CAST('0.911' AS DOUBLE), TRUE, CAST('yes' AS STRING), CAST('ok' AS STRING), CAST('amount' AS STRING), CAST(NULL AS STRING), CAST('0.748158324' AS DOUBLE), CAST('518.53940737' AS DOUBLE), CAST('16aec1a16c8ae1c1' AS STRING)),
(15, CAST('F' AS STRING), CAST('e' AS STRING), CAST('0.05' AS DOUBLE), TRUE, CAST('1970-01-01' AS DATE), CAST('2024-03-10 02:30:00' AS TIMESTAMP_NTZ), CAST('2024-07-01 12:00:00+00:00' AS TIMESTAMP), CAST('1.906' AS DOUBLE), TRUE, CAST('yes' AS STRING), CAST('ok' AS STRING), CAST('amount' AS STRING), CAST(NULL AS STRING), CAST('0.872430758' AS DOUBLE), CAST('542.59807841' AS DOUBLE), CAST('16aec1a16c8ae1c1' AS STRING)),
(16, CAST('F' AS STRING), CAST('Web' AS STRING), CAST('0.05' AS DOUBLE), TRUE, CAST('1970-01-01' AS DATE), CAST('2024-03-10 02:30:00' AS TIMESTAMP_NTZ), CAST('2024-07-01 12:00:00+00:00' AS TIMESTAMP), CAST('3.114' AS DOUBLE), TRUE, CAST('yes' AS STRING), CAST('ok' AS STRING), CAST('amount' AS STRING), CAST(NULL AS STRING), CAST('0.94954629' AS DOUBLE), CAST('571.806997624' AS DOUBLE), CAST('16aec1a16c8ae1c1' AS STRING)),
(17, CAST('F' AS STRING), CAST(' WEB' || CHR(13) || CHR(10) AS STRING), CAST('0.05' AS DOUBLE), TRUE, CAST('1970-01-01' AS DATE), CAST('2024-03-10 02:30:00' AS TIMESTAMP_NTZ), CAST('2024-07-01 12:00:00+00:00' AS TIMESTAMP), CAST('3.114' AS DOUBLE), TRUE, CAST('yes' AS STRING), CAST('ok' AS STRING), CAST('amount' AS STRING), CAST(NULL AS STRING), CAST('0.94954629' AS DOUBLE), CAST('571.806997624' AS DOUBLE), CAST('16aec1a16c8ae1c1' AS STRING)),
(18, CAST('F' AS STRING), CAST('Web ' AS STRING), CAST('0.05' AS DOUBLE), TRUE, CAST('1970-01-01' AS DATE), CAST('2024-03-10 02:30:00' AS TIMESTAMP_NTZ), CAST('2024-07-01 12:00:00+00:00' AS TIMESTAMP), CAST('3.114' AS DOUBLE), TRUE, CAST('yes' AS STRING), CAST('ok' AS STRING), CAST('amount' AS STRING), CAST(NULL AS STRING), CAST('0.94954629' AS DOUBLE), CAST('571.806997624' AS DOUBLE), CAST('16aec1a16c8ae1c1' AS STRING)),
(19, CAST('F' AS STRING), CAST('wéb' AS STRING), CAST('0.05' AS DOUBLE), TRUE, CAST('1970-01-01' AS DATE), CAST('2024-03-10 02:30:00' AS TIMESTAMP_NTZ), CAST('2024-07-01 12:00:00+00:00' AS TIMESTAMP), CAST('-0.054' AS DOUBLE), FALSE, CAST('no' AS STRING), CAST('unseen_value' AS STRING), CAST('amount' AS STRING), CAST(NULL AS STRING), CAST('0.569581527' AS DOUBLE), CAST('495.206123395' AS DOUBLE), CAST('16aec1a16c8ae1c1' AS STRING)),
(20, CAST('F' AS STRING), CAST('' AS STRING), CAST('0.05' AS DOUBLE), TRUE, CAST('1970-01-01' AS DATE), CAST('2024-03-10 02:30:00' AS TIMESTAMP_NTZ), CAST('2024-07-01 12:00:00+00:00' AS TIMESTAMP), CAST('-0.054' AS DOUBLE), FALSE, CAST('no' AS STRING), CAST('unseen_value' AS STRING), CAST('amount' AS STRING), CAST(NULL AS STRING), CAST('0.569581527' AS DOUBLE), CAST('495.206123395' AS DOUBLE), CAST('16aec1a16c8ae1c1' AS STRING)),
(21, CAST('F' AS STRING), CAST(NULL AS STRING), CAST('0.05' AS DOUBLE), TRUE, CAST('1970-01-01' AS DATE), CAST('2024-03-10 02:30:00' AS TIMESTAMP_NTZ), CAST('2024-07-01 12:00:00+00:00' AS TIMESTAMP), CAST('-0.054' AS DOUBLE), FALSE, CAST('no' AS STRING), CAST('unseen_value' AS STRING), CAST('amount' AS STRING), CAST(NULL AS STRING), CAST('0.569581527' AS DOUBLE), CAST('495.206123395' AS DOUBLE), CAST('16aec1a16c8ae1c1' AS STRING)),
(22, CAST('F' AS STRING), CAST('R' || CHR(38) || 'D' AS STRING), CAST('-9.0' AS DOUBLE), TRUE, CAST('1970-01-01' AS DATE), CAST('2024-03-10 02:30:00' AS TIMESTAMP_NTZ), CAST('2024-07-01 12:00:00+00:00' AS TIMESTAMP), CAST('-3.534' AS DOUBLE), FALSE, CAST('no' AS STRING), CAST('ok' AS STRING), CAST('amount' AS STRING), CAST('R' || CHR(38) || 'D' || CHR(39) || 's ' || CHR(36) || '1' AS STRING), CAST('0.066851164' AS DOUBLE), CAST('411.061223674' AS DOUBLE), CAST('16aec1a16c8ae1c1' AS STRING)),
(23, CAST('F' AS STRING), CAST('R' || CHR(38) || 'D' AS STRING), CAST('0.09999999999999999' AS DOUBLE), TRUE, CAST('1970-01-01' AS DATE), CAST('2024-03-10 02:30:00' AS TIMESTAMP_NTZ), CAST('2024-07-01 12:00:00+00:00' AS TIMESTAMP), CAST('-1.96' AS DOUBLE), FALSE, CAST('no' AS STRING), CAST('ok' AS STRING), CAST('R' || CHR(38) || 'D' || CHR(39) || 's ' || CHR(36) || '1' AS STRING), CAST('amount' AS STRING), CAST('0.211303849' AS DOUBLE), CAST('449.1198651' AS DOUBLE), CAST('16aec1a16c8ae1c1' AS STRING)),
(24, CAST('F' AS STRING), CAST('R' || CHR(38) || 'D' AS STRING), CAST('0.1' AS DOUBLE), TRUE, CAST('1970-01-01' AS DATE), CAST('2024-03-10 02:30:00' AS TIMESTAMP_NTZ), CAST('2024-07-01 12:00:00+00:00' AS TIMESTAMP), CAST('-0.598' AS DOUBLE), FALSE, CAST('no' AS STRING), CAST('ok' AS STRING), CAST('R' || CHR(38) || 'D' || CHR(39) || 's ' || CHR(36) || '1' AS STRING), CAST(NULL AS STRING), CAST('0.456180705' AS DOUBLE), CAST('482.052437922' AS DOUBLE), CAST('16aec1a16c8ae1c1' AS STRING)),
(25, CAST('F' AS STRING), CAST('R' || CHR(38) || 'D' AS STRING), CAST('0.10000000000000002' AS DOUBLE), TRUE, CAST('1970-01-01' AS DATE), CAST('2024-03-10 02:30:00' AS TIMESTAMP_NTZ), CAST('2024-07-01 12:00:00+00:00' AS TIMESTAMP), CAST('-0.598' AS DOUBLE), FALSE, CAST('no' AS STRING), CAST('ok' AS STRING), CAST('R' || CHR(38) || 'D' || CHR(39) || 's ' || CHR(36) || '1' AS STRING), CAST(NULL AS STRING), CAST('0.456180705' AS DOUBLE), CAST('482.052437922' AS DOUBLE), CAST('16aec1a16c8ae1c1' AS STRING)),
(26, CAST('F' AS STRING), CAST('R' || CHR(38) || 'D' AS STRING), CAST('1e+300' AS DOUBLE), TRUE, CAST('1970-01-01' AS DATE), CAST('2024-03-10 02:30:00' AS TIMESTAMP_NTZ), CAST('2024-07-01 12:00:00+00:00' AS TIMESTAMP), CAST('0.944' AS DOUBLE), NULL, CAST(NULL AS STRING), CAST('out_of_range' AS STRING), CAST('R' || CHR(38) || 'D' || CHR(39) || 's ' || CHR(36) || '1' AS STRING), CAST(NULL AS STRING), CAST('0.753332979' AS DOUBLE), CAST('519.337333143' AS DOUBLE), CAST('16aec1a16c8ae1c1' AS STRING)),
(27, CAST('F' AS STRING), CAST('R' || CHR(38) || 'D' AS STRING), CAST('Infinity' AS DOUBLE), TRUE, CAST('1970-01-01' AS DATE), CAST('2024-03-10 02:30:00' AS TIMESTAMP_NTZ), CAST('2024-07-01 12:00:00+00:00' AS TIMESTAMP), CAST('0.944' AS DOUBLE), NULL, CAST(NULL AS STRING), CAST('out_of_range' AS STRING), CAST('R' || CHR(38) || 'D' || CHR(39) || 's ' || CHR(36) || '1' AS STRING), CAST(NULL AS STRING), CAST('0.753332979' AS DOUBLE), CAST('519.337333143' AS DOUBLE), CAST('16aec1a16c8ae1c1' AS STRING)),
(28, CAST('F' AS STRING), CAST('R' || CHR(38) || 'D' AS STRING), CAST('NaN' AS DOUBLE) + 0, TRUE, CAST('1970-01-01' AS DATE), CAST('2024-03-10 02:30:00' AS TIMESTAMP_NTZ), CAST('2024-07-01 12:00:00+00:00' AS TIMESTAMP), CAST('-0.762' AS DOUBLE), FALSE, CAST('no' AS STRING), CAST('unseen_value' AS STRING), CAST('R' || CHR(38) || 'D' || CHR(39) || 's ' || CHR(36) || '1' AS STRING), CAST(NULL AS STRING), CAST('0.422343607' AS DOUBLE), CAST('478.086988624' AS DOUBLE), CAST('16aec1a16c8ae1c1' AS STRING)),
(29, CAST('F' AS STRING), CAST('R' || CHR(38) || 'D' AS STRING), CAST(NULL AS DOUBLE), TRUE, CAST('1970-01-01' AS DATE), CAST('2024-03-10 02:30:00' AS TIMESTAMP_NTZ), CAST('2024-07-01 12:00:00+00:00' AS TIMESTAMP), CAST('-0.762' AS DOUBLE), FALSE, CAST('no' AS STRING), CAST('unseen_value' AS STRING), CAST('R' || CHR(38) || 'D' || CHR(39) || 's ' || CHR(36) || '1' AS STRING), CAST(NULL AS STRING), CAST('0.422343607' AS DOUBLE), CAST('478.086988624' AS DOUBLE), CAST('16aec1a16c8ae1c1' AS STRING)),
(30, CAST('F' AS STRING), CAST('R' || CHR(38) || 'D' AS STRING), CAST('0.05' AS DOUBLE), FALSE, CAST('1970-01-01' AS DATE), CAST('2024-03-10 02:30:00' AS TIMESTAMP_NTZ), CAST('2024-07-01 12:00:00+00:00' AS TIMESTAMP), CAST('-4.297' AS DOUBLE), FALSE, CAST('no' AS STRING), CAST('ok' AS STRING), CAST('R' || CHR(38) || 'D' || CHR(39) || 's ' || CHR(36) || '1' AS STRING), CAST('owner' AS STRING), CAST('0.036421665' AS DOUBLE), CAST('392.612212615' AS DOUBLE), CAST('16aec1a16c8ae1c1' AS STRING)),
(31, CAST('F' AS STRING), CAST('R' || CHR(38) || 'D' AS STRING), CAST('0.05' AS DOUBLE), NULL, CAST('1970-01-01' AS DATE), CAST('2024-03-10 02:30:00' AS TIMESTAMP_NTZ), CAST('2024-07-01 12:00:00+00:00' AS TIMESTAMP), CAST('-3.103' AS DOUBLE), FALSE, CAST('no' AS STRING), CAST('unseen_value' AS STRING), CAST('R' || CHR(38) || 'D' || CHR(39) || 's ' || CHR(36) || '1' AS STRING), CAST('amount' AS STRING), CAST('0.093221654' AS DOUBLE), CAST('421.482617864' AS DOUBLE), CAST('16aec1a16c8ae1c1' AS STRING)),
(32, CAST('F' AS STRING), CAST('R' || CHR(38) || 'D' AS STRING), CAST('0.05' AS DOUBLE), TRUE, CAST('1969-12-31' AS DATE), CAST('2024-03-10 02:30:00' AS TIMESTAMP_NTZ), CAST('2024-07-01 12:00:00+00:00' AS TIMESTAMP), CAST('-3.132' AS DOUBLE), FALSE, CAST('no' AS STRING), CAST('ok' AS STRING), CAST('R' || CHR(38) || 'D' || CHR(39) || 's ' || CHR(36) || '1' AS STRING), CAST('born' AS STRING), CAST('0.091187581' AS DOUBLE), CAST('420.781410366' AS DOUBLE), CAST('16aec1a16c8ae1c1' AS STRING)),
(33, CAST('F' AS STRING), CAST('R' || CHR(38) || 'D' AS STRING), CAST('0.05' AS DOUBLE), TRUE, CAST('2040-02-29' AS DATE), CAST('2024-03-10 02:30:00' AS TIMESTAMP_NTZ), CAST('2024-07-01 12:00:00+00:00' AS TIMESTAMP), CAST('-0.358' AS DOUBLE), FALSE, CAST('no' AS STRING), CAST('ok' AS STRING), CAST('R' || CHR(38) || 'D' || CHR(39) || 's ' || CHR(36) || '1' AS STRING), CAST('amount' AS STRING), CAST('0.506347659' AS DOUBLE), CAST('487.855534454' AS DOUBLE), CAST('16aec1a16c8ae1c1' AS STRING)),
(34, CAST('F' AS STRING), CAST('R' || CHR(38) || 'D' AS STRING), CAST('0.05' AS DOUBLE), TRUE, NULL, CAST('2024-03-10 02:30:00' AS TIMESTAMP_NTZ), CAST('2024-07-01 12:00:00+00:00' AS TIMESTAMP), CAST('-1.853' AS DOUBLE), FALSE, CAST('no' AS STRING), CAST('unseen_value' AS STRING), CAST('R' || CHR(38) || 'D' || CHR(39) || 's ' || CHR(36) || '1' AS STRING), CAST('amount' AS STRING), CAST('0.226633656' AS DOUBLE), CAST('451.707078971' AS DOUBLE), CAST('16aec1a16c8ae1c1' AS STRING)),
(35, CAST('F' AS STRING), CAST('R' || CHR(38) || 'D' AS STRING), CAST('0.05' AS DOUBLE), TRUE, CAST('1970-01-01' AS DATE), CAST('1969-12-31 23:59:59.999900' AS TIMESTAMP_NTZ), CAST('2024-07-01 12:00:00+00:00' AS TIMESTAMP), CAST('-3.394' AS DOUBLE), FALSE, CAST('no' AS STRING), CAST('ok' AS STRING), CAST('R' || CHR(38) || 'D' || CHR(39) || 's ' || CHR(36) || '1' AS STRING), CAST('clock' AS STRING), CAST('0.07455235' AS DOUBLE), CAST('414.446363318' AS DOUBLE), CAST('16aec1a16c8ae1c1' AS STRING)),
(36, CAST('F' AS STRING), CAST('R' || CHR(38) || 'D' AS STRING), CAST('0.05' AS DOUBLE), TRUE, CAST('1970-01-01' AS DATE), CAST('2040-01-01 00:00:00' AS TIMESTAMP_NTZ), CAST('2024-07-01 12:00:00+00:00' AS TIMESTAMP), CAST('-0.384' AS DOUBLE), FALSE, CAST('no' AS STRING), CAST('ok' AS STRING), CAST('R' || CHR(38) || 'D' || CHR(39) || 's ' || CHR(36) || '1' AS STRING), CAST('amount' AS STRING), CAST('0.500900999' AS DOUBLE), CAST('487.226865663' AS DOUBLE), CAST('16aec1a16c8ae1c1' AS STRING)),
(37, CAST('F' AS STRING), CAST('R' || CHR(38) || 'D' AS STRING), CAST('0.05' AS DOUBLE), TRUE, CAST('1970-01-01' AS DATE), NULL, CAST('2024-07-01 12:00:00+00:00' AS TIMESTAMP), CAST('-1.912' AS DOUBLE), FALSE, CAST('no' AS STRING), CAST('unseen_value' AS STRING), CAST('R' || CHR(38) || 'D' || CHR(39) || 's ' || CHR(36) || '1' AS STRING), CAST('amount' AS STRING), CAST('0.218085195' AS DOUBLE), CAST('450.280484406' AS DOUBLE), CAST('16aec1a16c8ae1c1' AS STRING)),
(38, CAST('F' AS STRING), CAST('R' || CHR(38) || 'D' AS STRING), CAST('0.05' AS DOUBLE), TRUE, CAST('1970-01-01' AS DATE), CAST('2024-03-10 02:30:00' AS TIMESTAMP_NTZ), CAST('2001-01-01 00:00:00.999900+00:00' AS TIMESTAMP), CAST('-4.181' AS DOUBLE), FALSE, CAST('no' AS STRING), CAST('ok' AS STRING), CAST('R' || CHR(38) || 'D' || CHR(39) || 's ' || CHR(36) || '1' AS STRING), CAST('moment' AS STRING), CAST('0.039991239' AS DOUBLE), CAST('395.417042606' AS DOUBLE), CAST('16aec1a16c8ae1c1' AS STRING)),
(39, CAST('F' AS STRING), CAST('R' || CHR(38) || 'D' AS STRING), CAST('0.05' AS DOUBLE), TRUE, CAST('1970-01-01' AS DATE), CAST('2024-03-10 02:30:00' AS TIMESTAMP_NTZ), NULL, CAST('-3.058' AS DOUBLE), FALSE, CAST('no' AS STRING), CAST('unseen_value' AS STRING), CAST('R' || CHR(38) || 'D' || CHR(39) || 's ' || CHR(36) || '1' AS STRING), CAST('amount' AS STRING), CAST('0.096458603' AS DOUBLE), CAST('422.570698464' AS DOUBLE), CAST('16aec1a16c8ae1c1' AS STRING)),
(40, CAST('M' AS STRING), CAST(NULL AS STRING), CAST(NULL AS DOUBLE), NULL, NULL, NULL, NULL, CAST('-0.145' AS DOUBLE), FALSE, CAST('no' AS STRING), CAST('mostly_missing' AS STRING), CAST(NULL AS STRING), CAST(NULL AS STRING), CAST('0.427514305' AS DOUBLE), CAST('478.697537166' AS DOUBLE), CAST('16aec1a16c8ae1c1' AS STRING)),
(41, CAST('M' AS STRING), CAST('Web' AS STRING), CAST('7.0' AS DOUBLE), TRUE, CAST('2040-02-29' AS DATE), CAST('2040-01-01 00:00:00' AS TIMESTAMP_NTZ), CAST('2024-07-01 12:00:00+00:00' AS TIMESTAMP), CAST('9.878' AS DOUBLE), TRUE, CAST('yes' AS STRING), CAST('ok' AS STRING), CAST(NULL AS STRING), CAST(NULL AS STRING), CAST('0.999680085' AS DOUBLE), CAST('719.314140216' AS DOUBLE), CAST('16aec1a16c8ae1c1' AS STRING))
AS cases(case_number, sex, source, amount, owner, born, clock, moment, right_margin, right_decision, right_prediction, right_status, right_reason_1, right_reason_2, right_probability, right_score, right_model)
) AS `_fs_source`
), `_fs_pointed` AS (
  SELECT
    *,
    ELEMENT_AT(
      CAST(SPLIT(
        '-3100,-1906,-999,125,-144,-629,965,527,3168,1960,-2848,-1873,-1094,126,-104,-717,917,548,3092,2007,-2887,-1861,-1077,142,-154,-685,946,579,3072,1960,-2778,-1821,-1142,174,-207,-715,959,657,3014,1931',
        ','
      ) AS ARRAY<INT>),
      (`_fs_group` * 10) + CASE CAST(`source` AS STRING)
        WHEN CHR(36) || '5k-' || CHR(36) || '7k' THEN 0
        WHEN 'R&D' THEN 1
        WHEN 'O' || CHR(39) || 'Brien' THEN 2
        WHEN '50% :z' THEN 3
        WHEN CHR(123) || '{ x }} <% y %>' THEN 4
        WHEN 'a' || CHR(92) || 'b' THEN 5
        WHEN 'É' THEN 6
        WHEN 'é' THEN 7
        WHEN 'Web' THEN 8
        WHEN 'e' THEN 9
        ELSE CASE COALESCE(
            TRANSLATE(
              BTRIM(CAST(`source` AS STRING), ' ' || CHR(9) || CHR(10) || CHR(13)),
              'ABCDEFGHIJKLMNOPQRSTUVWXYZ', 'abcdefghijklmnopqrstuvwxyz'
            ),
            ''
          )
          WHEN CHR(36) || '5k-' || CHR(36) || '7k' THEN 0
          WHEN 'r&d' THEN 1
          WHEN 'o' || CHR(39) || 'brien' THEN 2
          WHEN '50% :z' THEN 3
          WHEN CHR(123) || '{ x }} <% y %>' THEN 4
          WHEN 'a' || CHR(92) || 'b' THEN 5
          WHEN 'É' THEN 6
          WHEN 'é' THEN 7
          WHEN 'web' THEN 8
          WHEN 'e' THEN 9
        END
      END + 1
    ) AS `_fs_points_1`,
    ELEMENT_AT(
      CAST(SPLIT('-1198,164,1706,-2772,-1154,160,1649,-2600,-1167,161,1649,-2648,-1149,157,1602,-2599', ',') AS ARRAY<INT>),
      (`_fs_group` * 4) + CASE
        WHEN ((CAST(`amount` AS DOUBLE) + 0) IS NULL) OR ISNAN(CAST(`amount` AS DOUBLE) + 0) THEN NULL
        WHEN (CAST(`amount` AS DOUBLE) + 0) = -9 THEN 3
        WHEN (CAST(`amount` AS DOUBLE) + 0) < CAST('0.1' AS DOUBLE) THEN 0
        WHEN (CAST(`amount` AS DOUBLE) + 0) < CAST('0.3' AS DOUBLE) THEN 1
        ELSE 2
      END + 1
    ) AS `_fs_points_2`,
    ELEMENT_AT(
      CAST(SPLIT('-1194,1143,-1200,1132,-1194,1136,-1187,1133', ',') AS ARRAY<INT>),
      (`_fs_group` * 2) + CASE CAST(CASE WHEN `owner` THEN 1 WHEN NOT `owner` THEN 0 END AS DOUBLE) + 0
        WHEN 0 THEN 0
        WHEN 1 THEN 1
      END + 1
    ) AS `_fs_points_3`,
    ELEMENT_AT(
      CAST(SPLIT('-1279,-107,1495,-1251,-118,1465,-1272,-109,1471,-1289,-107,1463', ',') AS ARRAY<INT>),
      (`_fs_group` * 3) + CASE `_fs_value_4` WHEN -86400 THEN 0 WHEN 0 THEN 1 WHEN 2214086400 THEN 2 END + 1
    ) AS `_fs_points_4`,
    ELEMENT_AT(
      CAST(SPLIT('-1482,-48,1528,-1473,5,1525,-1472,-19,1522,-1465,-14,1514', ',') AS ARRAY<INT>),
      (
        `_fs_group` * 3
      ) + CASE `_fs_value_5` WHEN -1 THEN 0 WHEN 1710037800 THEN 1 WHEN 2208988800 THEN 2 END + 1
    ) AS `_fs_points_5`,
    ELEMENT_AT(
      CAST(SPLIT('-1123,1098,-1160,1160,-1151,1136,-1170,1149', ',') AS ARRAY<INT>),
      (`_fs_group` * 2) + CASE `_fs_value_6` WHEN 978307200 THEN 0 WHEN 1719835200 THEN 1 END + 1
    ) AS `_fs_points_6`
  FROM `_fs_read` AS `_fs_source`
), `_fs_summed` AS (
  SELECT
    *,
    CASE `_fs_group` WHEN 0 THEN 942 WHEN 1 THEN 145 WHEN 2 THEN 431 WHEN 3 THEN 302 END AS `_fs_cutoff`,
    (`_fs_points_1` IS NULL)
    OR (`_fs_points_2` IS NULL)
    OR (`_fs_points_3` IS NULL)
    OR (`_fs_points_4` IS NULL)
    OR (`_fs_points_5` IS NULL)
    OR (`_fs_points_6` IS NULL) AS `_fs_unseen`,
    COALESCE(`_fs_points_1`, 0) + COALESCE(`_fs_points_2`, 0) + COALESCE(`_fs_points_3`, 0) + COALESCE(`_fs_points_4`, 0) + COALESCE(`_fs_points_5`, 0) + COALESCE(`_fs_points_6`, 0) AS `_fs_score`
  FROM `_fs_pointed` AS `_fs_source`
), `_fs_decided` AS (
  SELECT
    *,
    `_fs_score` >= `_fs_cutoff` AS `_fs_decision`,
    CASE
      WHEN `_fs_group` IS NULL THEN 'unknown_group'
      WHEN (
        ((CAST(`amount` AS DOUBLE) + 0) < CAST('-6.9' AS DOUBLE))
        OR ((CAST(`amount` AS DOUBLE) + 0) > CAST('13.95' AS DOUBLE))
      )
      AND (NOT (((CAST(`amount` AS DOUBLE) + 0) IS NULL) OR ISNAN(CAST(`amount` AS DOUBLE) + 0)))
      AND ((CAST(`amount` AS DOUBLE) + 0) <> -9) THEN 'out_of_range'
      WHEN CASE
        WHEN `_fs_unseen` THEN (
          CASE
            WHEN COALESCE(BTRIM(CAST(`source` AS STRING), ' ' || CHR(9) || CHR(10) || CHR(13)), '') = '' THEN 1
            ELSE 0
          END + CASE
            WHEN ((CAST(`amount` AS DOUBLE) + 0) IS NULL) OR ISNAN(CAST(`amount` AS DOUBLE) + 0) THEN 1
            ELSE 0
          END + CASE
            WHEN ((CAST(CASE WHEN `owner` THEN 1 WHEN NOT `owner` THEN 0 END AS DOUBLE) + 0) IS NULL)
            OR ISNAN(CAST(CASE WHEN `owner` THEN 1 WHEN NOT `owner` THEN 0 END AS DOUBLE) + 0) THEN 1
            ELSE 0
          END + CASE WHEN (`_fs_value_4` IS NULL) OR ISNAN(`_fs_value_4`) THEN 1 ELSE 0 END + CASE WHEN (
            `_fs_value_5` IS NULL
          ) OR ISNAN(`_fs_value_5`) THEN 1 ELSE 0 END + CASE WHEN (
            `_fs_value_6` IS NULL
          ) OR ISNAN(`_fs_value_6`) THEN 1 ELSE 0 END
        ) > 3
      END THEN 'mostly_missing'
      WHEN `_fs_group` IN (2) THEN 'pooled_group'
      WHEN `_fs_unseen` THEN 'unseen_value'
      ELSE 'ok'
    END AS `_fs_status`,
    CASE `_fs_group`
      WHEN 0 THEN CAST('-0.464' AS DOUBLE) + (CAST('0.000838' AS DOUBLE) * (CAST(`_fs_score` AS DOUBLE) + 0))
      WHEN 1 THEN CAST('-0.292' AS DOUBLE) + (CAST('0.000832' AS DOUBLE) * (CAST(`_fs_score` AS DOUBLE) + 0))
      WHEN 2 THEN CAST('-0.389' AS DOUBLE) + (CAST('0.000911' AS DOUBLE) * (CAST(`_fs_score` AS DOUBLE) + 0))
      WHEN 3 THEN CAST('-0.35' AS DOUBLE) + (CAST('0.000816' AS DOUBLE) * (CAST(`_fs_score` AS DOUBLE) + 0))
    END AS `_fs_log_odds`
  FROM `_fs_summed` AS `_fs_source`
), `_fs_ranked_0` AS (
  SELECT
    *,
    COALESCE(
      ELEMENT_AT(
        CAST(SPLIT('60,48,12,0,0,6,0,0,0,0,66,54,24,0,0,12,0,0,0,0,78,66,36,0,0,24,0,0,0,0,72,60,30,0,6,18,0,0,0,0', ',') AS ARRAY<INT>),
        (`_fs_group` * 10) + CASE CAST(`source` AS STRING)
          WHEN CHR(36) || '5k-' || CHR(36) || '7k' THEN 0
          WHEN 'R&D' THEN 1
          WHEN 'O' || CHR(39) || 'Brien' THEN 2
          WHEN '50% :z' THEN 3
          WHEN CHR(123) || '{ x }} <% y %>' THEN 4
          WHEN 'a' || CHR(92) || 'b' THEN 5
          WHEN 'É' THEN 6
          WHEN 'é' THEN 7
          WHEN 'Web' THEN 8
          WHEN 'e' THEN 9
          ELSE CASE COALESCE(
              TRANSLATE(
                BTRIM(CAST(`source` AS STRING), ' ' || CHR(9) || CHR(10) || CHR(13)),
                'ABCDEFGHIJKLMNOPQRSTUVWXYZ', 'abcdefghijklmnopqrstuvwxyz'
              ),
              ''
            )
            WHEN CHR(36) || '5k-' || CHR(36) || '7k' THEN 0
            WHEN 'r&d' THEN 1
            WHEN 'o' || CHR(39) || 'brien' THEN 2
            WHEN '50% :z' THEN 3
            WHEN CHR(123) || '{ x }} <% y %>' THEN 4
            WHEN 'a' || CHR(92) || 'b' THEN 5
            WHEN 'É' THEN 6
            WHEN 'é' THEN 7
            WHEN 'web' THEN 8
            WHEN 'e' THEN 9
          END
        END + 1
      ),
      CASE `_fs_group` WHEN 0 THEN 0 WHEN 1 THEN 0 WHEN 2 THEN 0 WHEN 3 THEN 0 END
    ) AS `_fs_rank_1`,
    COALESCE(
      ELEMENT_AT(
        CAST(SPLIT('19,0,0,55,19,0,0,61,43,0,0,73,25,0,0,67', ',') AS ARRAY<INT>),
        (`_fs_group` * 4) + CASE
          WHEN ((CAST(`amount` AS DOUBLE) + 0) IS NULL) OR ISNAN(CAST(`amount` AS DOUBLE) + 0) THEN NULL
          WHEN (CAST(`amount` AS DOUBLE) + 0) = -9 THEN 3
          WHEN (CAST(`amount` AS DOUBLE) + 0) < CAST('0.1' AS DOUBLE) THEN 0
          WHEN (CAST(`amount` AS DOUBLE) + 0) < CAST('0.3' AS DOUBLE) THEN 1
          ELSE 2
        END + 1
      ),
      CASE `_fs_group` WHEN 0 THEN 0 WHEN 1 THEN 0 WHEN 2 THEN 0 WHEN 3 THEN 0 END
    ) AS `_fs_rank_2`,
    COALESCE(
      ELEMENT_AT(
        CAST(SPLIT('32,0,38,0,50,0,44,0', ',') AS ARRAY<INT>),
        (`_fs_group` * 2) + CASE CAST(CASE WHEN `owner` THEN 1 WHEN NOT `owner` THEN 0 END AS DOUBLE) + 0
          WHEN 0 THEN 0
          WHEN 1 THEN 1
        END + 1
      ),
      CASE `_fs_group` WHEN 0 THEN 0 WHEN 1 THEN 0 WHEN 2 THEN 0 WHEN 3 THEN 0 END
    ) AS `_fs_rank_3`,
    COALESCE(
      ELEMENT_AT(
        CAST(SPLIT('39,0,0,45,9,0,63,21,0,51,15,0', ',') AS ARRAY<INT>),
        (`_fs_group` * 3) + CASE `_fs_value_4` WHEN -86400 THEN 0 WHEN 0 THEN 1 WHEN 2214086400 THEN 2 END + 1
      ),
      CASE `_fs_group` WHEN 0 THEN 0 WHEN 1 THEN 0 WHEN 2 THEN 15 WHEN 3 THEN 0 END
    ) AS `_fs_rank_4`,
    COALESCE(
      ELEMENT_AT(
        CAST(SPLIT('46,0,0,52,0,0,58,10,0,58,0,0', ',') AS ARRAY<INT>),
        (
          `_fs_group` * 3
        ) + CASE `_fs_value_5` WHEN -1 THEN 0 WHEN 1710037800 THEN 1 WHEN 2208988800 THEN 2 END + 1
      ),
      CASE `_fs_group` WHEN 0 THEN 0 WHEN 1 THEN 0 WHEN 2 THEN 0 WHEN 3 THEN 0 END
    ) AS `_fs_rank_5`,
    COALESCE(
      ELEMENT_AT(
        CAST(SPLIT('29,0,35,0,35,0,41,0', ',') AS ARRAY<INT>),
        (`_fs_group` * 2) + CASE `_fs_value_6` WHEN 978307200 THEN 0 WHEN 1719835200 THEN 1 END + 1
      ),
      CASE `_fs_group` WHEN 0 THEN 0 WHEN 1 THEN 0 WHEN 2 THEN 0 WHEN 3 THEN 0 END
    ) AS `_fs_rank_6`
  FROM `_fs_decided` AS `_fs_source`
), `_fs_ranked_1` AS (
  SELECT
    *,
    GREATEST(`_fs_rank_1`, `_fs_rank_2`, `_fs_rank_3`, `_fs_rank_4`, `_fs_rank_5`, `_fs_rank_6`) AS `_fs_top_1`
  FROM `_fs_ranked_0` AS `_fs_source`
), `_fs_ranked_2` AS (
  SELECT
    *,
    GREATEST(
      CASE WHEN `_fs_rank_1` < `_fs_top_1` THEN `_fs_rank_1` ELSE 0 END,
      CASE WHEN `_fs_rank_2` < `_fs_top_1` THEN `_fs_rank_2` ELSE 0 END,
      CASE WHEN `_fs_rank_3` < `_fs_top_1` THEN `_fs_rank_3` ELSE 0 END,
      CASE WHEN `_fs_rank_4` < `_fs_top_1` THEN `_fs_rank_4` ELSE 0 END,
      CASE WHEN `_fs_rank_5` < `_fs_top_1` THEN `_fs_rank_5` ELSE 0 END,
      CASE WHEN `_fs_rank_6` < `_fs_top_1` THEN `_fs_rank_6` ELSE 0 END
    ) AS `_fs_top_2`
  FROM `_fs_ranked_1` AS `_fs_source`
), `_fs_outputs` AS (
  SELECT
    *,
    ((CAST(`_fs_score` AS DOUBLE) + 0) - `_fs_cutoff`) / 1000 AS `fair_margin`,
    CASE WHEN NOT (`_fs_status` IN ('out_of_range')) THEN `_fs_decision` END AS `fair_decision`,
    CASE
      WHEN CASE WHEN NOT (`_fs_status` IN ('out_of_range')) THEN `_fs_decision` END THEN 'yes'
      WHEN NOT CASE WHEN NOT (`_fs_status` IN ('out_of_range')) THEN `_fs_decision` END THEN 'no'
    END AS `fair_prediction`,
    `_fs_status` AS `fair_status`,
    CASE
      WHEN (`_fs_top_1` > 0) AND (NOT (`_fs_cutoff` IS NULL)) THEN CASE `_fs_top_1` % 6
        WHEN 0 THEN 'R&D' || CHR(39) || 's ' || CHR(36) || '1'
        WHEN 1 THEN 'amount'
        WHEN 2 THEN 'owner'
        WHEN 3 THEN 'born'
        WHEN 4 THEN 'clock'
        WHEN 5 THEN 'moment'
      END
    END AS `fair_reason_1`,
    CASE
      WHEN (`_fs_top_2` > 0) AND (NOT (`_fs_cutoff` IS NULL)) THEN CASE `_fs_top_2` % 6
        WHEN 0 THEN 'R&D' || CHR(39) || 's ' || CHR(36) || '1'
        WHEN 1 THEN 'amount'
        WHEN 2 THEN 'owner'
        WHEN 3 THEN 'born'
        WHEN 4 THEN 'clock'
        WHEN 5 THEN 'moment'
      END
    END AS `fair_reason_2`,
    CAST('1.0' AS DOUBLE) / (
      1 + EXP(
        0 - CASE
          WHEN `_fs_log_odds` < CAST('-35.0' AS DOUBLE) THEN CAST('-35.0' AS DOUBLE)
          WHEN `_fs_log_odds` > CAST('35.0' AS DOUBLE) THEN CAST('35.0' AS DOUBLE)
          ELSE `_fs_log_odds`
        END
      )
    ) AS `fair_probability`,
    CAST('487.1228762045055' AS DOUBLE) + (
      CAST('28.85390081777927' AS DOUBLE) * `_fs_log_odds`
    ) AS `fair_score`,
    CAST('16aec1a16c8ae1c1' AS STRING) AS `fair_model`
  FROM `_fs_ranked_2` AS `_fs_source`
)
SELECT
  *
  EXCEPT (`_fs_value_4`, `_fs_value_5`, `_fs_value_6`, `_fs_group`, `_fs_points_1`, `_fs_points_2`, `_fs_points_3`, `_fs_points_4`, `_fs_points_5`, `_fs_points_6`, `_fs_cutoff`, `_fs_unseen`, `_fs_score`, `_fs_decision`, `_fs_status`, `_fs_log_odds`, `_fs_rank_1`, `_fs_rank_2`, `_fs_rank_3`, `_fs_rank_4`, `_fs_rank_5`, `_fs_rank_6`, `_fs_top_1`, `_fs_top_2`)
FROM `_fs_outputs` AS `_fs_source`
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
WITH `_fs_read` AS (
  SELECT
    *,
    CASE CAST(CASE
        WHEN ((CAST(`age` AS DOUBLE) + 0) IS NULL) OR ISNAN(CAST(`age` AS DOUBLE) + 0) THEN NULL
        WHEN (CAST(`age` AS DOUBLE) + 0) < 40 THEN 0
        ELSE 1
      END AS DOUBLE) + 0
      WHEN 0 THEN 0
      WHEN 1 THEN 1
    END AS `_fs_group`
  FROM (
SELECT * FROM VALUES
(1, CAST('39.0' AS DOUBLE), CAST('Web' AS STRING), CAST('2.594' AS DOUBLE), TRUE, CAST('yes' AS STRING), CAST('ok' AS STRING), CAST(NULL AS STRING)),
(2, CAST('39.99999999999999' AS DOUBLE), CAST('Web' AS STRING), CAST('2.594' AS DOUBLE), TRUE, CAST('yes' AS STRING), CAST('ok' AS STRING), CAST(NULL AS STRING)),
(3, CAST('40.0' AS DOUBLE), CAST('Web' AS STRING), CAST('2.444' AS DOUBLE), TRUE, CAST('yes' AS STRING), CAST('ok' AS STRING), CAST(NULL AS STRING)),
(4, CAST('40.00000000000001' AS DOUBLE), CAST('Web' AS STRING), CAST('2.444' AS DOUBLE), TRUE, CAST('yes' AS STRING), CAST('ok' AS STRING), CAST(NULL AS STRING)),
(5, CAST('41.0' AS DOUBLE), CAST('Web' AS STRING), CAST('2.444' AS DOUBLE), TRUE, CAST('yes' AS STRING), CAST('ok' AS STRING), CAST(NULL AS STRING)),
(6, CAST(NULL AS DOUBLE), CAST('Web' AS STRING), CAST(NULL AS DOUBLE), NULL, CAST(NULL AS STRING), CAST('unknown_group' AS STRING), CAST(NULL AS STRING)),
(7, CAST('39.0' AS DOUBLE), CAST(CHR(36) || '5k' || CHR(45) || CHR(36) || '7k' AS STRING), CAST('-3.546' AS DOUBLE), FALSE, CAST('no' AS STRING), CAST('ok' AS STRING), CAST('source' AS STRING)),
(8, CAST('39.0' AS DOUBLE), CAST('R' || CHR(38) || 'D' AS STRING), CAST('-2.517' AS DOUBLE), FALSE, CAST('no' AS STRING), CAST('ok' AS STRING), CAST('source' AS STRING)),
(9, CAST('39.0' AS DOUBLE), CAST('O' || CHR(39) || 'Brien' AS STRING), CAST('-1.592' AS DOUBLE), FALSE, CAST('no' AS STRING), CAST('ok' AS STRING), CAST('source' AS STRING)),
(10, CAST('39.0' AS DOUBLE), CAST('a' || CHR(92) || 'b' AS STRING), CAST('-1.25' AS DOUBLE), FALSE, CAST('no' AS STRING), CAST('ok' AS STRING), CAST('source' AS STRING))
AS cases(case_number, age, source, right_margin, right_decision, right_prediction, right_status, right_reason_1)
) AS `_fs_source`
), `_fs_pointed` AS (
  SELECT
    *,
    CASE `_fs_group`
      WHEN 0 THEN CASE CAST(`source` AS STRING)
        WHEN CHR(36) || '5k-' || CHR(36) || '7k' THEN -3014
        WHEN 'R&D' THEN -1985
        WHEN 'O' || CHR(39) || 'Brien' THEN -1060
        WHEN '50% :z' THEN 171
        WHEN CHR(123) || '{ x }} <% y %>' THEN -133
        WHEN 'a' || CHR(92) || 'b' THEN -718
        WHEN 'É' THEN 1039
        WHEN 'é' THEN 532
        WHEN 'Web' THEN 3126
        WHEN 'e' THEN 1998
        ELSE CASE COALESCE(
            TRANSLATE(
              BTRIM(CAST(`source` AS STRING), ' ' || CHR(9) || CHR(10) || CHR(13)),
              'ABCDEFGHIJKLMNOPQRSTUVWXYZ', 'abcdefghijklmnopqrstuvwxyz'
            ),
            ''
          )
          WHEN CHR(36) || '5k-' || CHR(36) || '7k' THEN -3014
          WHEN 'r&d' THEN -1985
          WHEN 'o' || CHR(39) || 'brien' THEN -1060
          WHEN '50% :z' THEN 171
          WHEN CHR(123) || '{ x }} <% y %>' THEN -133
          WHEN 'a' || CHR(92) || 'b' THEN -718
          WHEN 'É' THEN 1039
          WHEN 'é' THEN 532
          WHEN 'web' THEN 3126
          WHEN 'e' THEN 1998
        END
      END
      WHEN 1 THEN CASE CAST(`source` AS STRING)
        WHEN CHR(36) || '5k-' || CHR(36) || '7k' THEN -2811
        WHEN 'R&D' THEN -1757
        WHEN 'O' || CHR(39) || 'Brien' THEN -1104
        WHEN '50% :z' THEN 117
        WHEN CHR(123) || '{ x }} <% y %>' THEN -176
        WHEN 'a' || CHR(92) || 'b' THEN -656
        WHEN 'É' THEN 857
        WHEN 'é' THEN 628
        WHEN 'Web' THEN 3072
        WHEN 'e' THEN 1941
        ELSE CASE COALESCE(
            TRANSLATE(
              BTRIM(CAST(`source` AS STRING), ' ' || CHR(9) || CHR(10) || CHR(13)),
              'ABCDEFGHIJKLMNOPQRSTUVWXYZ', 'abcdefghijklmnopqrstuvwxyz'
            ),
            ''
          )
          WHEN CHR(36) || '5k-' || CHR(36) || '7k' THEN -2811
          WHEN 'r&d' THEN -1757
          WHEN 'o' || CHR(39) || 'brien' THEN -1104
          WHEN '50% :z' THEN 117
          WHEN CHR(123) || '{ x }} <% y %>' THEN -176
          WHEN 'a' || CHR(92) || 'b' THEN -656
          WHEN 'É' THEN 857
          WHEN 'é' THEN 628
          WHEN 'web' THEN 3072
          WHEN 'e' THEN 1941
        END
      END
    END AS `_fs_points_1`
  FROM `_fs_read` AS `_fs_source`
), `_fs_summed` AS (
  SELECT
    *,
    CASE `_fs_group` WHEN 0 THEN 532 WHEN 1 THEN 628 END AS `_fs_cutoff`,
    `_fs_points_1` IS NULL AS `_fs_unseen`,
    COALESCE(`_fs_points_1`, 0) AS `_fs_score`
  FROM `_fs_pointed` AS `_fs_source`
), `_fs_decided` AS (
  SELECT
    *,
    `_fs_score` >= `_fs_cutoff` AS `_fs_decision`,
    CASE
      WHEN `_fs_group` IS NULL THEN 'unknown_group'
      WHEN CASE
        WHEN `_fs_unseen` THEN CASE
          WHEN COALESCE(BTRIM(CAST(`source` AS STRING), ' ' || CHR(9) || CHR(10) || CHR(13)), '') = '' THEN 1
          ELSE 0
        END > 0
      END THEN 'mostly_missing'
      WHEN `_fs_unseen` THEN 'unseen_value'
      ELSE 'ok'
    END AS `_fs_status`
  FROM `_fs_summed` AS `_fs_source`
), `_fs_ranked_0` AS (
  SELECT
    *,
    COALESCE(
      CASE `_fs_group`
        WHEN 0 THEN CASE CAST(`source` AS STRING)
          WHEN CHR(36) || '5k-' || CHR(36) || '7k' THEN 4
          WHEN 'R&D' THEN 3
          WHEN 'O' || CHR(39) || 'Brien' THEN 2
          WHEN '50% :z' THEN 0
          WHEN CHR(123) || '{ x }} <% y %>' THEN 0
          WHEN 'a' || CHR(92) || 'b' THEN 1
          WHEN 'É' THEN 0
          WHEN 'é' THEN 0
          WHEN 'Web' THEN 0
          WHEN 'e' THEN 0
          ELSE CASE COALESCE(
              TRANSLATE(
                BTRIM(CAST(`source` AS STRING), ' ' || CHR(9) || CHR(10) || CHR(13)),
                'ABCDEFGHIJKLMNOPQRSTUVWXYZ', 'abcdefghijklmnopqrstuvwxyz'
              ),
              ''
            )
            WHEN CHR(36) || '5k-' || CHR(36) || '7k' THEN 4
            WHEN 'r&d' THEN 3
            WHEN 'o' || CHR(39) || 'brien' THEN 2
            WHEN '50% :z' THEN 0
            WHEN CHR(123) || '{ x }} <% y %>' THEN 0
            WHEN 'a' || CHR(92) || 'b' THEN 1
            WHEN 'É' THEN 0
            WHEN 'é' THEN 0
            WHEN 'web' THEN 0
            WHEN 'e' THEN 0
          END
        END
        WHEN 1 THEN CASE CAST(`source` AS STRING)
          WHEN CHR(36) || '5k-' || CHR(36) || '7k' THEN 5
          WHEN 'R&D' THEN 4
          WHEN 'O' || CHR(39) || 'Brien' THEN 3
          WHEN '50% :z' THEN 0
          WHEN CHR(123) || '{ x }} <% y %>' THEN 1
          WHEN 'a' || CHR(92) || 'b' THEN 2
          WHEN 'É' THEN 0
          WHEN 'é' THEN 0
          WHEN 'Web' THEN 0
          WHEN 'e' THEN 0
          ELSE CASE COALESCE(
              TRANSLATE(
                BTRIM(CAST(`source` AS STRING), ' ' || CHR(9) || CHR(10) || CHR(13)),
                'ABCDEFGHIJKLMNOPQRSTUVWXYZ', 'abcdefghijklmnopqrstuvwxyz'
              ),
              ''
            )
            WHEN CHR(36) || '5k-' || CHR(36) || '7k' THEN 5
            WHEN 'r&d' THEN 4
            WHEN 'o' || CHR(39) || 'brien' THEN 3
            WHEN '50% :z' THEN 0
            WHEN CHR(123) || '{ x }} <% y %>' THEN 1
            WHEN 'a' || CHR(92) || 'b' THEN 2
            WHEN 'É' THEN 0
            WHEN 'é' THEN 0
            WHEN 'web' THEN 0
            WHEN 'e' THEN 0
          END
        END
      END,
      CASE `_fs_group` WHEN 0 THEN 0 WHEN 1 THEN 0 END
    ) AS `_fs_rank_1`
  FROM `_fs_decided` AS `_fs_source`
), `_fs_ranked_1` AS (
  SELECT
    *,
    `_fs_rank_1` AS `_fs_top_1`
  FROM `_fs_ranked_0` AS `_fs_source`
), `_fs_outputs` AS (
  SELECT
    *,
    ((CAST(`_fs_score` AS DOUBLE) + 0) - `_fs_cutoff`) / 1000 AS `fair_margin`,
    `_fs_decision` AS `fair_decision`,
    CASE WHEN `_fs_decision` THEN 'yes' WHEN NOT `_fs_decision` THEN 'no' END AS `fair_prediction`,
    `_fs_status` AS `fair_status`,
    CASE
      WHEN (`_fs_top_1` > 0) AND (NOT (`_fs_cutoff` IS NULL)) THEN CASE `_fs_top_1` % 1 WHEN 0 THEN 'source' END
    END AS `fair_reason_1`
  FROM `_fs_ranked_1` AS `_fs_source`
)
SELECT
  *
  EXCEPT (`_fs_group`, `_fs_points_1`, `_fs_cutoff`, `_fs_unseen`, `_fs_score`, `_fs_decision`, `_fs_status`, `_fs_rank_1`, `_fs_top_1`)
FROM `_fs_outputs` AS `_fs_source`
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
WITH `_fs_read` AS (
  SELECT
    *,
    CASE CAST(`sex` AS STRING)
      WHEN 'F' THEN 0
      WHEN 'M' THEN 1
      WHEN 'X' THEN 2
      ELSE CASE COALESCE(
          TRANSLATE(
            BTRIM(CAST(`sex` AS STRING), ' ' || CHR(9) || CHR(10) || CHR(13)),
            'ABCDEFGHIJKLMNOPQRSTUVWXYZ', 'abcdefghijklmnopqrstuvwxyz'
          ),
          ''
        )
        WHEN 'f' THEN 0
        WHEN 'm' THEN 1
        WHEN 'x' THEN 2
      END
    END AS `_fs_group`
  FROM (
SELECT * FROM VALUES
(1, CAST('F' AS STRING), CAST('0.5' AS DOUBLE), CAST('-0.162' AS DOUBLE), FALSE, FALSE, CAST('ok' AS STRING)),
(2, CAST('F' AS STRING), CAST('0.6619999999999999' AS DOUBLE), CAST('-0.0' AS DOUBLE), FALSE, FALSE, CAST('ok' AS STRING)),
(3, CAST('F' AS STRING), CAST('0.662' AS DOUBLE), CAST('0.0' AS DOUBLE), TRUE, TRUE, CAST('ok' AS STRING)),
(4, CAST('F' AS STRING), CAST('0.6620000000000001' AS DOUBLE), CAST('0.0' AS DOUBLE), TRUE, TRUE, CAST('ok' AS STRING)),
(5, CAST('F' AS STRING), CAST('NaN' AS DOUBLE) + 0, CAST(NULL AS DOUBLE), NULL, NULL, CAST('missing_score' AS STRING)),
(6, CAST('F' AS STRING), CAST(NULL AS DOUBLE), CAST(NULL AS DOUBLE), NULL, NULL, CAST('missing_score' AS STRING))
AS cases(case_number, sex, risk, right_margin, right_decision, right_prediction, right_status)
) AS `_fs_source`
), `_fs_summed` AS (
  SELECT
    *,
    CASE `_fs_group`
      WHEN 0 THEN CAST('0.662' AS DOUBLE)
      WHEN 1 THEN CAST('0.664' AS DOUBLE)
      WHEN 2 THEN CAST('0.702' AS DOUBLE)
    END AS `_fs_cutoff`,
    CASE
      WHEN ((CAST(`risk` AS DOUBLE) + 0) IS NULL) OR ISNAN(CAST(`risk` AS DOUBLE) + 0) THEN NULL
      ELSE CAST(`risk` AS DOUBLE) + 0
    END AS `_fs_score`
  FROM `_fs_read` AS `_fs_source`
), `_fs_decided` AS (
  SELECT
    *,
    `_fs_score` >= `_fs_cutoff` AS `_fs_decision`,
    CASE
      WHEN `_fs_group` IS NULL THEN 'unknown_group'
      WHEN `_fs_score` IS NULL THEN 'missing_score'
      WHEN (
        ((CAST(`risk` AS DOUBLE) + 0) < CAST('-0.999' AS DOUBLE))
        OR ((CAST(`risk` AS DOUBLE) + 0) > CAST('1.998' AS DOUBLE))
      )
      AND (NOT (((CAST(`risk` AS DOUBLE) + 0) IS NULL) OR ISNAN(CAST(`risk` AS DOUBLE) + 0))) THEN 'out_of_range'
      ELSE 'ok'
    END AS `_fs_status`
  FROM `_fs_summed` AS `_fs_source`
), `_fs_outputs` AS (
  SELECT
    *,
    (CAST(`_fs_score` AS DOUBLE) + 0) - `_fs_cutoff` AS `fair_margin`,
    `_fs_decision` AS `fair_decision`,
    `_fs_decision` AS `fair_prediction`,
    `_fs_status` AS `fair_status`
  FROM `_fs_decided` AS `_fs_source`
)
SELECT
  *
  EXCEPT (`_fs_group`, `_fs_cutoff`, `_fs_score`, `_fs_decision`, `_fs_status`)
FROM `_fs_outputs` AS `_fs_source`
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
WITH `_fs_read` AS (
  SELECT
    *,
    CASE CAST(`sex` AS STRING)
      WHEN 'F' THEN 0
      WHEN 'M' THEN 1
      WHEN 'rare' THEN 2
      WHEN 'X' THEN 3
      ELSE CASE COALESCE(
          TRANSLATE(
            BTRIM(CAST(`sex` AS STRING), ' ' || CHR(9) || CHR(10) || CHR(13)),
            'ABCDEFGHIJKLMNOPQRSTUVWXYZ', 'abcdefghijklmnopqrstuvwxyz'
          ),
          ''
        )
        WHEN 'f' THEN 0
        WHEN 'm' THEN 1
        WHEN 'rare' THEN 2
        WHEN 'x' THEN 3
      END
    END AS `_fs_group`
  FROM (
SELECT * FROM VALUES
(1, CAST('F' AS STRING), FALSE, 0, CAST('-2.337' AS DOUBLE), FALSE, CAST('no' AS STRING), CAST('ok' AS STRING)),
(2, CAST('F' AS STRING), FALSE, 1, CAST('-2.337' AS DOUBLE), FALSE, CAST('no' AS STRING), CAST('ok' AS STRING)),
(3, CAST('F' AS STRING), FALSE, 2, CAST('-2.337' AS DOUBLE), FALSE, CAST('no' AS STRING), CAST('ok' AS STRING)),
(4, CAST('F' AS STRING), FALSE, 3, CAST('-2.337' AS DOUBLE), FALSE, CAST('no' AS STRING), CAST('ok' AS STRING)),
(5, CAST('F' AS STRING), FALSE, 4, CAST('-2.337' AS DOUBLE), FALSE, CAST('no' AS STRING), CAST('ok' AS STRING)),
(6, CAST('F' AS STRING), FALSE, 5, CAST('-2.337' AS DOUBLE), FALSE, CAST('no' AS STRING), CAST('ok' AS STRING)),
(7, CAST('F' AS STRING), TRUE, 0, CAST('0.0' AS DOUBLE), TRUE, CAST('yes' AS STRING), CAST('ok' AS STRING)),
(8, CAST('F' AS STRING), TRUE, 1, CAST('0.0' AS DOUBLE), TRUE, CAST('yes' AS STRING), CAST('ok' AS STRING)),
(9, CAST('F' AS STRING), TRUE, 2, CAST('0.0' AS DOUBLE), TRUE, CAST('yes' AS STRING), CAST('ok' AS STRING)),
(10, CAST('F' AS STRING), TRUE, 3, CAST('0.0' AS DOUBLE), TRUE, CAST('yes' AS STRING), CAST('ok' AS STRING)),
(11, CAST('F' AS STRING), TRUE, 4, CAST('0.0' AS DOUBLE), TRUE, CAST('yes' AS STRING), CAST('ok' AS STRING)),
(12, CAST('F' AS STRING), TRUE, 5, CAST('0.0' AS DOUBLE), TRUE, CAST('yes' AS STRING), CAST('ok' AS STRING))
AS cases(case_number, sex, owner, id, right_margin, right_decision, right_prediction, right_status)
) AS `_fs_source`
), `_fs_pointed` AS (
  SELECT
    *,
    ELEMENT_AT(
      CAST(SPLIT('-1194,1143,-1200,1132,-1194,1136,-1187,1133', ',') AS ARRAY<INT>),
      (`_fs_group` * 2) + CASE CAST(CASE WHEN `owner` THEN 1 WHEN NOT `owner` THEN 0 END AS DOUBLE) + 0
        WHEN 0 THEN 0
        WHEN 1 THEN 1
      END + 1
    ) AS `_fs_points_1`
  FROM `_fs_read` AS `_fs_source`
), `_fs_summed` AS (
  SELECT
    *,
    CASE `_fs_group` WHEN 0 THEN 1143 WHEN 1 THEN 1132 WHEN 2 THEN 1136 WHEN 3 THEN 1133 END AS `_fs_cutoff`,
    `_fs_points_1` IS NULL AS `_fs_unseen`,
    COALESCE(`_fs_points_1`, 0) AS `_fs_score`
  FROM `_fs_pointed` AS `_fs_source`
), `_fs_decided` AS (
  SELECT
    *,
    CASE
      WHEN `_fs_score` = `_fs_cutoff` THEN CAST(CONV(SUBSTRING(MD5(COALESCE(CAST(`id` AS STRING), '')), 1, 13), 16, 10) AS BIGINT) >= CASE `_fs_group`
        WHEN 0 THEN 407433413034345
        WHEN 1 THEN 720229613541537
        WHEN 2 THEN 490638863656292
        WHEN 3 THEN 405484718228630
      END
      ELSE `_fs_score` > `_fs_cutoff`
    END AS `_fs_decision`,
    CASE
      WHEN `_fs_group` IS NULL THEN 'unknown_group'
      WHEN CASE
        WHEN `_fs_unseen` THEN CASE
          WHEN ((CAST(CASE WHEN `owner` THEN 1 WHEN NOT `owner` THEN 0 END AS DOUBLE) + 0) IS NULL)
          OR ISNAN(CAST(CASE WHEN `owner` THEN 1 WHEN NOT `owner` THEN 0 END AS DOUBLE) + 0) THEN 1
          ELSE 0
        END > 0
      END THEN 'mostly_missing'
      WHEN `_fs_group` IN (2) THEN 'pooled_group'
      WHEN `_fs_unseen` THEN 'unseen_value'
      ELSE 'ok'
    END AS `_fs_status`
  FROM `_fs_summed` AS `_fs_source`
), `_fs_outputs` AS (
  SELECT
    *,
    ((CAST(`_fs_score` AS DOUBLE) + 0) - `_fs_cutoff`) / 1000 AS `fair_margin`,
    `_fs_decision` AS `fair_decision`,
    CASE WHEN `_fs_decision` THEN 'yes' WHEN NOT `_fs_decision` THEN 'no' END AS `fair_prediction`,
    `_fs_status` AS `fair_status`
  FROM `_fs_decided` AS `_fs_source`
)
SELECT
  *
  EXCEPT (`_fs_group`, `_fs_points_1`, `_fs_cutoff`, `_fs_unseen`, `_fs_score`, `_fs_decision`, `_fs_status`)
FROM `_fs_outputs` AS `_fs_source`
LIMIT 1000
) AS scored
) AS checked
WHERE wrong_output IS NOT NULL;
