-- Each applicant's probability of six groups, by Bayesian Improved Surname Geocoding (BISG), in DuckDB:
--
--     duckdb loans.duckdb -f sql/bisg.sql
--
-- It makes the view `bisg`, for inferred={"race": ["white", "black", "api", "aian", "multiple", "hispanic"]},
-- from three tables that you bring:
--
--   applicants       any columns, among them `surname` and `place`. A place is a ZIP code or a census tract.
--   census_surnames  the Census Bureau's "Frequently Occurring Surnames", as published: `name`, and `pctwhite`,
--                    `pctblack`, `pctapi`, `pctaian`, `pct2prace` and `pcthispanic` as text or numbers.
--   census_places    one row for each `place` of the country, with its people counted in `white`, `black`, `api`,
--                    `aian`, `multiple` and `hispanic`, from the census table "Hispanic or Latino, and Not Hispanic or
--                    Latino by Race". Add Asians and Pacific Islanders up in `api`. Keep every place, not only yours.
--
-- P(group | surname, place) is proportional to P(group | surname) * P(place | group). That assumes that, within a
-- group, a surname says nothing of where a person lives.
--
--   Spelling    Case, accents, apostrophes and other punctuation are ignored.
--   Suffixes    JR, SR, II, III and IV are dropped where they are a last word of their own.
--   Hyphens     A name with hyphens or spaces is looked up joined (DELACRUZ), then by its first part, then by its last.
--   Suppressed  The cells of a name that hold (S) share equally what its other cells leave of 100%.
--   Names       One that is not listed takes the row ALL OTHER NAMES. Without that row or a surname, the place decides.
--   Places      ZIP+4 is cut to five digits, and lost leading zeros are put back. Where a place is not listed, is empty
--               or has nobody of the name's groups, the surname decides.
--   Neither     All six are NULL, which an audit shows as an unknown group.
--
-- `bisg_basis` says which of the two each row rests on.

CREATE OR REPLACE VIEW bisg AS
WITH
published AS (
    SELECT
        upper(name) AS name,
        try_cast(pctwhite AS DOUBLE) AS white,
        try_cast(pctblack AS DOUBLE) AS black,
        try_cast(pctapi AS DOUBLE) AS api,
        try_cast(pctaian AS DOUBLE) AS aian,
        try_cast(pct2prace AS DOUBLE) AS multiple,
        try_cast(pcthispanic AS DOUBLE) AS hispanic,
        [white, black, api, aian, multiple, hispanic] AS cells,
        greatest(100 - list_sum(cells), 0) / (6 - list_count(cells)) AS suppressed
    FROM census_surnames
),
surnames AS (
    SELECT
        name,
        coalesce(white, suppressed) AS white,
        coalesce(black, suppressed) AS black,
        coalesce(api, suppressed) AS api,
        coalesce(aian, suppressed) AS aian,
        coalesce(multiple, suppressed) AS multiple,
        coalesce(hispanic, suppressed) AS hispanic
    FROM published
),
-- A ZIP code has 5 digits and a tract 11, so padding both tables' places to 11 matches either kind.
places AS (
    SELECT
        lpad(trim(CAST(place AS VARCHAR)), 11, '0') AS place,
        white + black + api + aian + multiple + hispanic AS people,
        white, black, api, aian, multiple, hispanic
    FROM census_places
),
country AS (
    SELECT
        sum(white) AS white, sum(black) AS black, sum(api) AS api,
        sum(aian) AS aian, sum(multiple) AS multiple, sum(hispanic) AS hispanic
    FROM places
),
cleaned AS (
    SELECT
        applicants AS applicant,
        regexp_replace(upper(strip_accents(surname)), '[ ,]+(JR|SR|II|III|IV)[. ]*$', '') AS without_suffix,
        regexp_extract_all(regexp_replace(without_suffix, '[^A-Z -]', '', 'g'), '[A-Z]+') AS parts,
        lpad(regexp_replace(trim(CAST(place AS VARCHAR)), '^(\d{3,5})-\d{4}$|^(\d{4,5})\d{4}$|\.0$', '\1\2'), 11, '0') AS place
    FROM applicants
),
named AS (
    SELECT
        applicant,
        place,
        CASE WHEN len(parts) > 0 THEN coalesce(joined.name, first_part.name, last_part.name, 'ALL OTHER NAMES') END AS name
    FROM cleaned
    LEFT JOIN surnames AS joined ON joined.name = array_to_string(parts, '')
    LEFT JOIN surnames AS first_part ON first_part.name = parts[1]
    LEFT JOIN surnames AS last_part ON last_part.name = parts[-1]
),
-- Each list holds the six groups, not yet scaled to add up to 1.
evidence AS (
    SELECT
        applicant,
        [s.white, s.black, s.api, s.aian, s.multiple, s.hispanic] AS by_surname,
        [p.white, p.black, p.api, p.aian, p.multiple, p.hispanic]::DOUBLE[] AS by_place,
        [
            s.white * p.white / c.white, s.black * p.black / c.black, s.api * p.api / c.api,
            s.aian * p.aian / c.aian, s.multiple * p.multiple / c.multiple, s.hispanic * p.hispanic / c.hispanic
        ] AS by_both,
        CASE
            WHEN list_sum(by_both) > 0 THEN 'surname and place'
            WHEN list_sum(by_surname) > 0 THEN 'surname'
            WHEN p.people > 0 THEN 'place'
        END AS basis,
        CASE basis WHEN 'surname and place' THEN by_both WHEN 'surname' THEN by_surname WHEN 'place' THEN by_place END AS odds
    FROM named
    LEFT JOIN surnames AS s USING (name)
    LEFT JOIN places AS p USING (place)
    CROSS JOIN country AS c
)
SELECT
    applicant.*,
    odds[1] / list_sum(odds) AS white,
    odds[2] / list_sum(odds) AS black,
    odds[3] / list_sum(odds) AS api,
    odds[4] / list_sum(odds) AS aian,
    odds[5] / list_sum(odds) AS multiple,
    odds[6] / list_sum(odds) AS hispanic,
    basis AS bisg_basis
FROM evidence;
