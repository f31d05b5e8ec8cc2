-- What a change would do to the things that others hung on an entity's tables, its view and its function.
-- Each row is an Attachment: object, column, edit, effect, text. In a statement, {column} stands for the column's name.
-- Catalog columns that older versions lack are read through to_json.
WITH relations AS (
    SELECT c.oid, c.relname::text AS name, c.relkind, c.reloptions, c.relowner, c.reltype, c.oid::regclass::text AS qualified
    FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
    WHERE n.nspname = ${schema} AND c.relname IN (${objects})
), columns AS (
    SELECT r.*, a.attnum, a.attname::text AS attname, a.attcollation, a.attstorage, a.atttypid,
           to_json(a) ->> 'attcompression' AS compression, to_json(a) ->> 'attidentity' AS identity
    FROM relations r JOIN pg_attribute a ON a.attrelid = r.oid AND a.attnum > 0 AND NOT a.attisdropped
), functions AS (
    SELECT p.oid, p.proname::text AS name, p.proowner, p.proacl, p.oid::regprocedure::text AS qualified
    FROM pg_proc p JOIN pg_namespace n ON n.oid = p.pronamespace
    WHERE n.nspname = ${schema} AND p.proname IN (${objects})
), users AS (
    -- Views and rules are dependents in the catalog, and a column's own default goes with it.
    SELECT c.name, c.attname, d.classid::regclass::text AS catalog, d.deptype,
           coalesce('index ' || x.relname, pg_describe_object(d.classid, d.objid, d.objsubid)) AS what,
           d.classid = 'pg_attrdef'::regclass OR (d.classid = 'pg_class'::regclass AND d.objsubid > 0) AS generates,
           EXISTS (SELECT 1 FROM pg_depend o WHERE o.classid = d.classid AND o.objid = d.objid AND o.deptype = 'a'
                   AND o.refobjid = c.oid AND o.refobjsubid = c.attnum) AS follows,
           EXISTS (SELECT 1 FROM pg_depend o WHERE o.classid = d.classid AND o.objid = d.objid
                   AND o.refobjid = c.oid AND o.refobjsubid NOT IN (0, c.attnum)) AS shared
    FROM columns c
    JOIN pg_depend d ON d.refclassid = 'pg_class'::regclass AND d.refobjid = c.oid AND d.refobjsubid = c.attnum
    LEFT JOIN pg_class x ON d.classid = 'pg_class'::regclass AND x.oid = d.objid AND x.relkind IN ('i', 'I')
    WHERE c.relkind <> 'v' AND d.classid <> 'pg_rewrite'::regclass AND d.deptype <> 'i'
      AND NOT EXISTS (SELECT 1 FROM pg_attrdef f WHERE d.classid = 'pg_attrdef'::regclass AND f.oid = d.objid AND f.adnum = c.attnum)
), code AS (
    -- The server does not know which columns a function's text uses.
    SELECT g.tgrelid AS relation, 'trigger ' || g.tgname AS what,
           CASE WHEN l.lanname IN ('c', 'internal') THEN '' ELSE p.prosrc END || ' ' || replace(encode(g.tgargs, 'escape'), '\000', ' ') AS text
    FROM relations r JOIN pg_trigger g ON g.tgrelid = r.oid AND NOT g.tgisinternal
    JOIN pg_proc p ON p.oid = g.tgfoid JOIN pg_language l ON l.oid = p.prolang
    UNION ALL
    SELECT r.oid, 'function ' || p.oid::regprocedure::text, p.prosrc
    FROM relations r JOIN pg_proc p ON p.oid >= 16384
     AND replace(p.prosrc, '"', '')
        ~* ('(^|[^.[:alnum:]_]|\m' || ${schema} || '\.)' || regexp_replace(r.name, '_actual$', '(_actual|_as_of)?') || '\M')
    WHERE ${losesNames} AND r.relkind <> 'v' AND ltrim(p.proname, '_') NOT IN (${objects})
      AND coalesce(obj_description(p.oid, 'pg_proc'), '') NOT LIKE 'datamart helper of %'
)
SELECT name, attname, 'DROP', CASE WHEN follows AND NOT generates THEN 'IS_LOST' ELSE 'PREVENTS' END, what
FROM users WHERE generates OR shared OR NOT follows
UNION
SELECT name, attname, 'RETYPE', 'PREVENTS', what
FROM users WHERE generates OR catalog IN ('pg_trigger', 'pg_policy', 'pg_publication_rel', 'pg_proc')
UNION
-- Greenplum 6 retypes no column that an index uses. The catalog shows only those that are its keys.
SELECT c.name, c.attname, 'RETYPE', 'PREVENTS', 'index ' || x.relname
FROM columns c JOIN pg_depend d ON d.classid = 'pg_class'::regclass AND d.refobjid = c.oid AND d.refobjsubid = c.attnum
JOIN pg_index i ON i.indexrelid = d.objid AND c.attnum <> ALL (i.indkey) JOIN pg_class x ON x.oid = i.indexrelid
WHERE current_setting('server_version_num')::int < 90500
UNION
SELECT c.name, c.attname, edit, 'PREVENTS', 'the partition key'
FROM columns c JOIN pg_depend d ON d.classid = 'pg_class'::regclass AND d.objid = c.oid AND d.objsubid = c.attnum
 AND d.refobjid = c.oid AND d.refobjsubid = 0 AND d.deptype = 'i', unnest(ARRAY['DROP', 'RETYPE']) edit
UNION
SELECT c.name, c.attname, edit, 'MAY_BREAK', code.what
FROM columns c JOIN code ON code.relation = c.oid
 AND lower(c.attname) = ANY (regexp_split_to_array(lower(code.text), '\W+')), unnest(ARRAY['DROP', 'RENAME']) edit
UNION
SELECT c.name, c.attname, 'RENAME', 'MAY_BREAK', 'the subscribers of ' || pg_describe_object(d.classid, d.objid, 0)
FROM columns c JOIN pg_depend d ON d.refclassid = 'pg_class'::regclass AND d.refobjid = c.oid
 AND d.classid::regclass::text = 'pg_publication_rel'

-- A new type comes with its own collation, storage and compression, and leaves a serial's sequence as narrow as it was.
UNION
SELECT c.name, c.attname, 'RETYPE', 'NEEDS_CLAUSE', format('COLLATE %I.%I', n.nspname, l.collname)
FROM columns c JOIN pg_type t ON t.oid = c.atttypid AND t.typcollation <> c.attcollation
JOIN pg_collation l ON l.oid = c.attcollation JOIN pg_namespace n ON n.oid = l.collnamespace
UNION
SELECT c.name, c.attname, 'RETYPE', 'NEEDS_STATEMENT', format('ALTER TABLE %s ALTER COLUMN {column} SET %s', c.qualified, setting)
FROM columns c JOIN pg_type t ON t.oid = c.atttypid, unnest(ARRAY[
    'STORAGE ' || CASE nullif(c.attstorage, t.typstorage) WHEN 'p' THEN 'PLAIN' WHEN 'e' THEN 'EXTERNAL' WHEN 'm' THEN 'MAIN' WHEN 'x' THEN 'EXTENDED' END,
    'COMPRESSION ' || CASE c.compression WHEN 'p' THEN 'pglz' WHEN 'l' THEN 'lz4' END]) setting
WHERE setting IS NOT NULL AND c.relkind <> 'v'
UNION
SELECT name, attname, 'RETYPE', 'NEEDS_STATEMENT', 'ALTER SEQUENCE ' || pg_get_serial_sequence(qualified, attname) || ' AS bigint'
FROM columns
WHERE relkind <> 'v' AND atttypid IN ('smallint'::regtype, 'integer'::regtype) AND identity = '' AND pg_get_serial_sequence(qualified, attname) IS NOT NULL
UNION
-- Greenplum 6 makes a check again without its comment. The same plan may drop the check with another of its columns.
SELECT c.name, c.attname, 'RETYPE', 'NEEDS_STATEMENT',
       format('DO %L', format('BEGIN COMMENT ON CONSTRAINT %I ON %s IS %L; EXCEPTION WHEN undefined_object THEN END',
                              k.conname, c.qualified, obj_description(k.oid, 'pg_constraint')))
FROM columns c JOIN pg_constraint k ON k.conrelid = c.oid AND k.contype = 'c' AND c.attnum = ANY (k.conkey)
WHERE current_setting('server_version_num')::int < 90500 AND obj_description(k.oid, 'pg_constraint') IS NOT NULL

-- A view that is replaced loses its options. One that is made again, like its function, keeps nothing.
UNION
SELECT name, '', 'REDEFINE', 'NEEDS_STATEMENT', statement
FROM relations, unnest(ARRAY[
    'ALTER VIEW ' || qualified || ' SET (' || array_to_string(reloptions, ', ') || ')',
    'ALTER VIEW ' || qualified || ' OWNER TO ' || quote_ident(nullif(pg_get_userbyid(relowner), current_user)),
    'COMMENT ON VIEW ' || qualified || ' IS ' || quote_literal(obj_description(oid, 'pg_class'))]) statement
WHERE relkind = 'v' AND statement IS NOT NULL
UNION
SELECT c.name, c.attname, 'REDEFINE', 'NEEDS_STATEMENT', statement
FROM columns c LEFT JOIN pg_attrdef f ON f.adrelid = c.oid AND f.adnum = c.attnum AND c.relkind = 'v', unnest(ARRAY[
    'ALTER VIEW ' || c.qualified || ' ALTER COLUMN {column} SET DEFAULT ' || pg_get_expr(f.adbin, 0),
    'COMMENT ON COLUMN ' || c.qualified || '.{column} IS ' || quote_literal(col_description(c.oid, c.attnum))]) statement
WHERE c.relkind = 'v' AND statement IS NOT NULL
UNION
SELECT name, '', 'REDEFINE', 'NEEDS_STATEMENT', statement
FROM functions, unnest(ARRAY[
    'ALTER FUNCTION ' || qualified || ' OWNER TO ' || quote_ident(nullif(pg_get_userbyid(proowner), current_user)),
    'COMMENT ON FUNCTION ' || qualified || ' IS ' || quote_literal(obj_description(oid, 'pg_proc')),
    CASE WHEN proacl::text !~ '[{,]=X' THEN 'REVOKE EXECUTE ON FUNCTION ' || qualified || ' FROM PUBLIC' END]) statement
WHERE statement IS NOT NULL
UNION
-- Others' views can stay on the old one.
SELECT r.name, '', 'REDEFINE', 'PREVENTS', pg_describe_object(d.classid, d.objid, d.objsubid)
FROM relations r JOIN pg_depend d ON d.refobjid IN (r.oid, r.reltype) AND (d.deptype = 'n' OR d.classid = 'pg_trigger'::regclass)
 AND d.refclassid IN ('pg_class'::regclass, 'pg_type'::regclass)
WHERE r.relkind = 'v' AND d.objid NOT IN (SELECT oid FROM functions)
  AND NOT EXISTS (SELECT 1 FROM pg_rewrite w WHERE w.oid = d.objid AND w.rulename = '_RETURN'
                  AND (w.ev_class = r.oid OR d.refobjid = r.oid))
ORDER BY 1, 2, 3, 4, 5
