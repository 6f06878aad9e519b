"""SQL for PostgreSQL's catalog and settings. It is fixed text, and every value is a parameter."""

# These last until the transaction ends. Compiling a scorecard takes longer than running it, and with the default
# work_mem the planner would sort the whole table to count it. Folds come from a hash of each row as text, and so need
# every digit of a float.
SETTINGS = """
SELECT set_config('jit', 'off', true), set_config('client_encoding', 'UTF8', true),
  CASE WHEN pg_size_bytes(current_setting('work_mem')) < pg_size_bytes('64MB')
    THEN set_config('work_mem', '64MB', true) END,
  set_config('extra_float_digits', '1', true)"""
SETTINGS_CHANGED = ("jit", "client_encoding", "work_mem", "extra_float_digits")
GET_SETTING = "SELECT current_setting(%(name)s)::bytea"
SET_SETTING = "SELECT set_config(%(name)s, %(value)s, true)"
# A writer that has waited for a lock must see what the one before it wrote, which a stricter level would hide.
READ_COMMITTED = "SET TRANSACTION ISOLATION LEVEL READ COMMITTED"
BACKEND_PID = "SELECT pg_backend_pid()"
LOCK_REGISTRY = f"SELECT pg_advisory_xact_lock({int.from_bytes(b'fairsql')})"

# The oid, schema and name of a relation, and whether it is a view and is temporary. No row if there is none.
FIND = """
SELECT c.oid::bigint, n.nspname::text, c.relname::text, c.relkind = 'v', c.relpersistence = 't'
FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
WHERE c.oid = to_regclass(%(name)s)"""

# Every table and view that this user may read.
NAMES = """
SELECT CASE WHEN pg_table_is_visible(c.oid) AND NOT %(qualified)s THEN '' ELSE n.nspname || '.' END || c.relname
FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND n.nspname NOT IN ('pg_catalog', 'information_schema')
  AND has_table_privilege(c.oid, 'SELECT')"""

# Each column's name, full type, base type and type category. A domain's base type is the one it is built on.
COLUMNS = """
WITH RECURSIVE typed AS (
  SELECT attnum, attname, format_type(atttypid, atttypmod) AS spelled, atttypid AS type
  FROM pg_attribute WHERE attrelid = %(oid)s::oid AND attnum > 0 AND NOT attisdropped
  UNION ALL
  SELECT attnum, attname, spelled, typbasetype FROM typed JOIN pg_type t ON t.oid = type WHERE typtype = 'd'
)
SELECT attname::text, spelled, typname::text, typcategory::text
FROM typed JOIN pg_type t ON t.oid = type WHERE typtype <> 'd' ORDER BY attnum"""

# The same for the types of a query's result, which are never domains.
TYPES = """
SELECT oid::bigint, format_type(oid, NULL), typname::text, typcategory::text
FROM pg_type WHERE oid = ANY(%(oids)s::bigint[]::oid[])"""

# A row if the view reads a temporary table or view.
READS_TEMPORARY = """
SELECT 1 FROM pg_rewrite r JOIN pg_depend d ON d.objid = r.oid JOIN pg_class c ON c.oid = d.refobjid
WHERE r.ev_class = %(oid)s::oid AND d.classid = 'pg_rewrite'::regclass AND d.refclassid = 'pg_class'::regclass
  AND c.oid <> r.ev_class AND c.relpersistence = 't'"""

# A row if `reader` reads `read`. The search goes down through views and partitions, then up to partitions' parents.
READS = """
WITH RECURSIVE parts AS (
  SELECT r.ev_class AS whole, d.refobjid AS part
  FROM pg_rewrite r JOIN pg_depend d ON d.objid = r.oid
  WHERE r.ev_type = '1' AND d.classid = 'pg_rewrite'::regclass AND d.refclassid = 'pg_class'::regclass
  UNION SELECT inhparent, inhrelid FROM pg_inherits
), below(oid) AS (
  SELECT %(reader)s::oid UNION SELECT part FROM parts JOIN below ON whole = oid
), above(oid) AS (
  SELECT oid FROM below UNION SELECT inhparent FROM pg_inherits JOIN above ON inhrelid = oid
)
SELECT 1 FROM above WHERE oid = %(read)s::oid"""

# These two return the statements that would restore a relation's options, and its grants.
OPTIONS = """
SELECT format('ALTER %%s %%s SET (%%I = %%L)', %(kind)s::text, oid::regclass, option_name, option_value)
FROM pg_class, pg_options_to_table(reloptions) WHERE oid = %(oid)s::oid"""
GRANTS = """
SELECT format('GRANT %%s ON %%s TO %%s%%s', privilege_type, oid::regclass,
  CASE WHEN grantee = 0 THEN 'PUBLIC' ELSE grantee::regrole::text END,
  CASE WHEN is_grantable THEN ' WITH GRANT OPTION' END)
FROM pg_class, aclexplode(relacl) WHERE oid = %(oid)s::oid AND grantee <> relowner"""

# A table's comment. No row unless this user owns the table, since only its owner may change the comment.
COMMENT = """
SELECT obj_description(oid, 'pg_class') FROM pg_class
WHERE oid = %(oid)s::oid AND relkind IN ('r', 'p') AND pg_has_role(relowner, 'USAGE')"""
READ_COMMENT = "SELECT obj_description(%(oid)s::oid, 'pg_class')"
# The name and the comment of each view that has one.
VIEW_COMMENTS = """
SELECT CASE WHEN pg_table_is_visible(c.oid) THEN '' ELSE n.nspname || '.' END || c.relname, d.description
FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
  JOIN pg_description d ON d.objoid = c.oid AND d.classoid = 'pg_class'::regclass AND d.objsubid = 0
WHERE c.relkind = 'v'"""
# These two return a statement to run.
SET_COMMENT = "SELECT format('COMMENT ON TABLE %%s IS %%L', %(oid)s::oid::regclass, %(comment)s::text)"
LOCK_WRITERS = "SELECT format('LOCK TABLE %%s IN SHARE ROW EXCLUSIVE MODE', %(oid)s::oid::regclass)"

# In words, each thing that would be lost with the relation or would block its DROP, and that fairsql cannot restore.
ATTACHED = """
SELECT coalesce('view ' || r.ev_class::regclass, pg_describe_object(d.classid, d.objid, 0))
FROM pg_depend d LEFT JOIN pg_rewrite r ON d.classid = 'pg_rewrite'::regclass AND r.oid = d.objid AND r.ev_type = '1'
WHERE d.refclassid = 'pg_class'::regclass AND d.refobjid = %(oid)s::oid AND d.deptype IN ('n', 'a')
  AND r.ev_class IS DISTINCT FROM d.refobjid
UNION SELECT 'grants on column ' || attname FROM pg_attribute WHERE attrelid = %(oid)s::oid AND attacl IS NOT NULL
UNION SELECT unnest(ARRAY[
  CASE WHEN pg_get_userbyid(relowner) <> current_user THEN 'its owner, ' || relowner::regrole END,
  CASE WHEN relrowsecurity THEN 'row security' END,
  CASE WHEN relkind = 'p' OR relispartition THEN 'its partitioning' END
]) FROM pg_class WHERE oid = %(oid)s::oid"""
