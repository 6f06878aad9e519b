-- Makes applications.csv, a year of invented loan applications, in DuckDB.
-- Each applicant's race is drawn from the three probabilities and then left out. Black and Hispanic applicants earn less
-- here, rent more often and have shorter credit files. A file_months of -9 is the bureau's code for no credit file.
WITH draws AS (
  SELECT i, [md5_number_lower(i || '/' || n) % 10000 / 10000 FOR n IN range(12)] AS u FROM range(9000) AS r(i)),
probabilities AS (
  SELECT *, u[1] < 0.2 AS likely_black, u[1] > 0.8 AS likely_hispanic,
    round(CASE WHEN likely_black THEN 0.95 - 0.4 * u[2] ELSE 0.1 * u[2] ^ 2 END, 2) AS black,
    round(CASE WHEN likely_hispanic THEN 0.89 - 0.25 * u[3] ELSE 0.05 * u[3] END, 2) AS hispanic
  FROM draws),
people AS (
  SELECT *, CASE WHEN u[4] < black THEN 1 WHEN u[4] < black + hispanic THEN 0.7 ELSE 0 END AS disadvantage FROM probabilities),
applicants AS (
  SELECT 500 * exp(3.6 + 0.7 * u[5] + 0.7 * u[6] - 0.11 * disadvantage)::INT AS income,
    CASE WHEN u[7] < 0.66 THEN 0 WHEN u[7] < 0.84 THEN 1 WHEN u[7] < 0.93 THEN 2 ELSE 3 END AS arrears,
    (100 * u[8])::INT AS utilization,
    CASE WHEN u[9] < 0.06 + 0.06 * disadvantage THEN -9 ELSE (3 + u[10] * (200 - 50 * disadvantage))::INT END AS file_months,
    CASE WHEN u[11] < 0.55 - 0.35 * disadvantage THEN 'owns' WHEN u[11] < 0.87 THEN 'rents' ELSE 'family' END AS housing,
    round(1 - black - hispanic, 2) AS white, black, hispanic, u[12] AS luck, i
  FROM people)
SELECT * EXCLUDE (luck, i),
  CASE WHEN luck < 1 / (1 + exp(-(1.6 + 1.6 * ln(income / 36000) - 0.7 * arrears - 0.022 * (utilization - 50)
    + CASE WHEN file_months = -9 THEN -0.3 ELSE least(file_months, 120) / 150 END + 0.25 * (housing = 'owns')::INT)))
  THEN 'repaid' ELSE 'default' END AS outcome
FROM applicants ORDER BY i;
