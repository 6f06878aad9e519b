-- Writes the folder `applications`: a year of made-up loan applications, 3,000 a month, the same on every run.
-- Run it with `duckdb -f applications.sql`.

-- A number between 0 and 1 that is the same on every run.
CREATE MACRO draw(id, purpose) AS (('0x' || left(md5(id || purpose), 8))::BIGINT + 0.5) / 2 ^ 32;
CREATE MACRO bell(id, purpose) AS ln(draw(id, purpose) / (1 - draw(id, purpose))) / 1.8;

COPY (
    WITH people AS (
        SELECT
            range + 1 AS id,
            (DATE '2025-01-01' + to_months((range // 3000)::INT))::DATE AS month,
            month + (range % 3000 * day(last_day(month)) // 3000)::INT AS applied_on,
            if(draw(id, 'sex') < 0.45, 'Female', 'Male') AS sex
        FROM range(36000)
    ),
    finances AS (
        SELECT
            *,
            -- From October a car dealer sends customers. Most are men, and they carry more debt.
            month >= '2025-10-01' AND draw(id, 'dealer') < if(sex = 'Male', 0.7, 0.1) AS from_dealer,
            round(exp(10.6 + if(sex = 'Male', 0.15, 0) + 0.4 * bell(id, 'income')), -2)::INT AS income,
            round(greatest(30 + if(from_dealer, 25, 0) + 11 * bell(id, 'debt'), 0))::INT AS debt_percent,
            floor(-6 * ln(draw(id, 'job')))::INT AS years_employed,
            floor(-0.9 * ln(draw(id, 'late')))::INT AS late_payments,
            ['rent', 'rent', 'mortgage', 'mortgage', 'own'][1 + floor(5 * draw(id, 'home'))::INT] AS home
        FROM people
    )
    SELECT
        id, applied_on, sex, income, debt_percent, years_employed, late_payments, home,
        if(
            1.1 + 1.5 * (ln(income) - 10.6) - 0.05 * (debt_percent - 30) + 0.07 * least(years_employed, 12)
                - 0.7 * late_payments + if(home = 'rent', -0.4, 0) + 1.8 * bell(id, 'luck') > 0,
            'repaid', 'defaulted'
        ) AS outcome,
        month
    FROM finances
    ORDER BY id
) TO 'applications' (FORMAT parquet, COMPRESSION zstd, PARTITION_BY month, OVERWRITE);
