-- fit(con, "adult", features=["relationship", "hours_per_week"]).sql("adult", dialect="duckdb")
-- Written by `python -m tests.sql.generated` with sqlglot 30.41.0.
-- fairsql model 0c2d14a5fb42e3ca (affnb)
WITH "_fs_read" AS (
  SELECT
    *,
    COALESCE(
      LIST_EXTRACT([0, 1], LIST_POSITION(['Female', 'Male'], CAST("sex" AS TEXT) COLLATE "C")),
      LIST_EXTRACT(
        [0, 1],
        LIST_POSITION(
          ['female', 'male'],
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
  FROM "adult" AS "_fs_source"
), "_fs_pointed" AS (
  SELECT
    *,
    CASE "_fs_group"
      WHEN 0 THEN COALESCE(
        LIST_EXTRACT(
          [949, -453, -2376, -1084, 1933, -1310],
          LIST_POSITION(
            ['Husband', 'Not-in-family', 'Own-child', 'Unmarried', 'Wife', 'Other-relative'],
            CAST("relationship" AS TEXT) COLLATE "C"
          )
        ),
        LIST_EXTRACT(
          [949, -453, -2376, -1084, 1933, -1310],
          LIST_POSITION(
            ['husband', 'not-in-family', 'own-child', 'unmarried', 'wife', 'other-relative'],
            COALESCE(
              TRANSLATE(
                TRIM(CAST("relationship" AS TEXT) COLLATE "C", ' ' || CHR(9) || CHR(10) || CHR(13)),
                'ABCDEFGHIJKLMNOPQRSTUVWXYZ', 'abcdefghijklmnopqrstuvwxyz'
              ),
              ''
            )
          )
        )
      )
      WHEN 1 THEN COALESCE(
        LIST_EXTRACT(
          [644, -1123, -3229, -1214, 1015, -2471],
          LIST_POSITION(
            ['Husband', 'Not-in-family', 'Own-child', 'Unmarried', 'Wife', 'Other-relative'],
            CAST("relationship" AS TEXT) COLLATE "C"
          )
        ),
        LIST_EXTRACT(
          [644, -1123, -3229, -1214, 1015, -2471],
          LIST_POSITION(
            ['husband', 'not-in-family', 'own-child', 'unmarried', 'wife', 'other-relative'],
            COALESCE(
              TRANSLATE(
                TRIM(CAST("relationship" AS TEXT) COLLATE "C", ' ' || CHR(9) || CHR(10) || CHR(13)),
                'ABCDEFGHIJKLMNOPQRSTUVWXYZ', 'abcdefghijklmnopqrstuvwxyz'
              ),
              ''
            )
          )
        )
      )
    END AS "_fs_points_1",
    CASE "_fs_group"
      WHEN 0 THEN CASE
        WHEN (CAST("hours_per_week" AS DOUBLE) IS NULL) OR ISNAN(CAST("hours_per_week" AS DOUBLE)) THEN NULL
        WHEN CAST("hours_per_week" AS DOUBLE) <= 2.5 THEN 98
        WHEN CAST("hours_per_week" AS DOUBLE) <= 34.5 THEN -699
        WHEN CAST("hours_per_week" AS DOUBLE) <= 39.5 THEN -86
        WHEN CAST("hours_per_week" AS DOUBLE) <= 41.5 THEN -102
        WHEN CAST("hours_per_week" AS DOUBLE) <= 43.5 THEN 211
        WHEN CAST("hours_per_week" AS DOUBLE) <= 46.5 THEN 570
        WHEN CAST("hours_per_week" AS DOUBLE) <= 49.5 THEN 380
        WHEN CAST("hours_per_week" AS DOUBLE) <= 61.5 THEN 1050
        ELSE 538
      END
      WHEN 1 THEN CASE
        WHEN (CAST("hours_per_week" AS DOUBLE) IS NULL) OR ISNAN(CAST("hours_per_week" AS DOUBLE)) THEN NULL
        WHEN CAST("hours_per_week" AS DOUBLE) <= 2.5 THEN -376
        WHEN CAST("hours_per_week" AS DOUBLE) <= 34.5 THEN -1652
        WHEN CAST("hours_per_week" AS DOUBLE) <= 39.5 THEN -472
        WHEN CAST("hours_per_week" AS DOUBLE) <= 41.5 THEN -181
        WHEN CAST("hours_per_week" AS DOUBLE) <= 43.5 THEN 213
        WHEN CAST("hours_per_week" AS DOUBLE) <= 46.5 THEN 515
        WHEN CAST("hours_per_week" AS DOUBLE) <= 49.5 THEN 260
        WHEN CAST("hours_per_week" AS DOUBLE) <= 61.5 THEN 741
        ELSE 401
      END
    END AS "_fs_points_2"
  FROM "_fs_read" AS "_fs_source"
), "_fs_summed" AS (
  SELECT
    *,
    CASE "_fs_group" WHEN 0 THEN -242 WHEN 1 THEN 904 END AS "_fs_cutoff",
    ("_fs_points_1" IS NULL) OR ("_fs_points_2" IS NULL) AS "_fs_unseen",
    COALESCE("_fs_points_1", 0) + COALESCE("_fs_points_2", 0) AS "_fs_score"
  FROM "_fs_pointed" AS "_fs_source"
), "_fs_decided" AS (
  SELECT
    *,
    "_fs_score" >= "_fs_cutoff" AS "_fs_decision",
    CASE
      WHEN "_fs_group" IS NULL THEN 'unknown_group'
      WHEN CASE
        WHEN "_fs_unseen" THEN (
          CASE
            WHEN CASE
              WHEN (CAST("relationship" AS TEXT) COLLATE "C") > '!' THEN FALSE
              ELSE COALESCE(TRIM(CAST("relationship" AS TEXT) COLLATE "C", ' ' || CHR(9) || CHR(10) || CHR(13)), '') = ''
            END THEN 1
            ELSE 0
          END + CASE
            WHEN (CAST("hours_per_week" AS DOUBLE) IS NULL) OR ISNAN(CAST("hours_per_week" AS DOUBLE)) THEN 1
            ELSE 0
          END
        ) > 1
      END THEN 'mostly_missing'
      WHEN ((CAST("hours_per_week" AS DOUBLE) < -97) OR (CAST("hours_per_week" AS DOUBLE) > 197))
      AND (NOT ((CAST("hours_per_week" AS DOUBLE) IS NULL) OR ISNAN(CAST("hours_per_week" AS DOUBLE)))) THEN 'out_of_range'
      WHEN "_fs_unseen" THEN 'unseen_value'
      ELSE 'ok'
    END AS "_fs_status"
  FROM "_fs_summed" AS "_fs_source"
), "_fs_outputs" AS (
  SELECT
    *,
    (CAST("_fs_score" AS DOUBLE) - "_fs_cutoff") / 1000 AS "fair_margin",
    "_fs_decision" AS "fair_decision",
    CASE WHEN "_fs_decision" THEN '>50K' WHEN NOT "_fs_decision" THEN '<=50K' END AS "fair_prediction",
    "_fs_status" AS "fair_status"
  FROM "_fs_decided" AS "_fs_source"
)
SELECT
  *
  EXCLUDE ("_fs_group", "_fs_points_1", "_fs_points_2", "_fs_cutoff", "_fs_unseen", "_fs_score", "_fs_decision", "_fs_status")
FROM "_fs_outputs" AS "_fs_source";
