-- Makes applications.csv, two years of invented loan applications, in DuckDB.
-- Women earn less here, and every loan has an outcome. A file_months of -9 is the bureau's code for no credit file.
WITH draws AS (
  SELECT i, [md5_number_lower(i || ':' || n) % 10000 / 10000 FOR n IN range(10)] AS u FROM range(8000) AS r(i)),
applicants AS (
  SELECT 10001 + i AS id, DATE '2024-01-01' + (i * 731 // 8000)::INT AS applied,
    CASE WHEN u[1] < 0.04 THEN 'Declined' WHEN u[1] < 0.5 THEN 'Female' ELSE 'Male' END AS sex,
    (21 + 56 * u[2] ^ 1.3)::INT AS age,
    500 * (exp(3.6 + 0.7 * u[3] + 0.7 * u[4]) * CASE WHEN sex = 'Female' THEN 0.9 ELSE 1 END)::INT AS income,
    CASE WHEN u[5] < 0.66 THEN 0 WHEN u[5] < 0.84 THEN 1 WHEN u[5] < 0.93 THEN 2 ELSE 3 END AS arrears,
    CASE WHEN u[6] < 0.08 THEN -9 ELSE (3 + u[7] * least(12 * (age - 18), 200))::INT END AS file_months,
    CASE WHEN u[8] < 0.4 THEN 'owns' WHEN u[8] < 0.85 THEN 'rents' ELSE 'family' END AS housing,
    CASE WHEN u[9] < 0.03 THEN 'yes' ELSE 'no' END AS bankrupt,
    u[10] AS luck
  FROM draws)
SELECT * EXCLUDE (luck),
  CASE WHEN luck < 1 / (1 + exp(-(1.7 + 1.8 * ln(income / 36000) - 0.7 * arrears - 1.5 * (bankrupt = 'yes')::INT
    + CASE WHEN file_months = -9 THEN -0.4 ELSE least(file_months, 120) / 90 END + 0.5 * (housing = 'owns')::INT)))
  THEN 'repaid' ELSE 'default' END AS outcome
FROM applicants ORDER BY id;
