-- Makes applications.csv, a year of invented applications, in DuckDB.
-- Black applicants pass the first screen less often, and women are less often made an offer after an interview.
WITH people AS (
  SELECT i, 'C' || (10000 + i) AS candidate_id,
    CASE WHEN i % 23 = 0 THEN 'Declined' WHEN i % 2 = 0 THEN 'Female' ELSE 'Male' END AS sex,
    CASE WHEN i % 101 < 46 THEN 'White' WHEN i % 101 < 66 THEN 'Black' WHEN i % 101 < 83 THEN 'Hispanic'
         WHEN i % 101 < 95 THEN 'Asian' WHEN i % 101 < 96 THEN 'Pacific Islander' WHEN i % 101 < 99 THEN 'Declined' END AS race
  FROM range(3000) AS r(i))
SELECT candidate_id, ['Driver', 'Clerk', 'Nurse', 'Porter'][(i // 2 + n) % 4 + 1] AS job, sex, race,
  CASE WHEN md5_number_lower(i || 'a' || n) % 100 >= CASE WHEN race = 'Black' THEN 32 ELSE 50 END THEN 'applied'
       WHEN md5_number_lower(i || 'b' || n) % 100 >= 50 THEN 'screened'
       WHEN md5_number_lower(i || 'c' || n) % 100 >= CASE WHEN sex = 'Female' THEN 34 ELSE 44 END THEN 'interviewed' ELSE 'offered' END AS stage
FROM people, range(3) AS t(n) WHERE n = 0 OR i % 5 = 0 ORDER BY i, n;
