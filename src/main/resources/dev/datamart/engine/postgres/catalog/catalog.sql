-- Everything about the relations that the filter selects, sent as one batch.
-- Tables are joined in the order written, each through an index, so a reading costs nothing for other schemas.
-- No function here opens a user's table, so a long DDL statement never holds up a reading.

SELECT c.relname, c.relkind,
       coalesce((SELECT d.description FROM pg_description d
                 WHERE d.objoid = c.oid AND d.classoid = 'pg_class'::regclass AND d.objsubid = 0), ''),
       (SELECT h.inhparent::regclass::text FROM pg_inherits h WHERE h.inhrelid = c.oid ORDER BY h.inhseqno LIMIT 1)
FROM pg_class c
WHERE ${relations};

SELECT c.relname, a.attnum, a.attname, format_type(a.atttypid, a.atttypmod), a.attnotnull,
       (SELECT CASE WHEN f.adbin::text LIKE '%{VAR %' THEN 'generated' ELSE pg_get_expr(f.adbin, 0) END
        FROM pg_attrdef f WHERE a.atthasdef AND f.adrelid = c.oid AND f.adnum = a.attnum),
       coalesce((SELECT d.description FROM pg_description d
                 WHERE d.objoid = c.oid AND d.classoid = 'pg_class'::regclass AND d.objsubid = a.attnum), '')
FROM pg_class c
JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped
WHERE ${relations};

SELECT c.relname, x.relname, i.indisprimary, i.indisvalid, i.indkey::text,
       concat_ws(' ',
           (SELECT nullif(m.amname, 'btree') FROM pg_am m WHERE m.oid = x.relam),
           CASE WHEN i.indisunique THEN 'unique' END,
           CASE WHEN i.indpred::text LIKE '{NULLTEST :arg {VAR %:varattno ' || i.indkey[0] || ' %:nulltesttype 1 %' THEN 'not null'
                WHEN i.indpred IS NOT NULL THEN 'partial' END)
FROM pg_class c
JOIN pg_index i ON i.indrelid = c.oid
JOIN pg_class x ON x.oid = i.indexrelid
WHERE substr(x.relname, 1, 17) <> '_datamart_closed_' AND ${relations};

-- What each view reads, and whether a read view was edited. Its tree must have the nodes of one FROM, of the test of sys_to and of
-- one plain column for each output, and no other; and each output must come from the column of its name.
SELECT c.relname, t.relname || '.' || a.attname
FROM pg_class c
JOIN pg_rewrite r ON r.ev_class = c.oid
JOIN pg_depend d ON d.classid = 'pg_rewrite'::regclass AND d.objid = r.oid AND d.refclassid = 'pg_class'::regclass
JOIN pg_class t ON t.oid = d.refobjid AND t.oid <> c.oid AND t.relnamespace = c.relnamespace
JOIN pg_attribute a ON a.attrelid = t.oid AND a.attnum = d.refobjsubid
WHERE c.relkind = 'v' AND ${relations}
UNION ALL
SELECT relname, 'edited'
FROM (SELECT c.oid AS view, c.relname, c.relnatts, t.oid AS versions, r.ev_action::text AS tree,
             substr(r.ev_action::text, strpos(r.ev_action::text, ':jointree')) AS rest
      FROM pg_class c
      JOIN pg_class t ON t.relname = (c.relname || '_actual')::name AND t.relnamespace = c.relnamespace
      JOIN pg_rewrite r ON r.ev_class = c.oid AND r.rulename = '_RETURN'
      WHERE c.relkind = 'v' AND ${relations}
      OFFSET 0) AS trees
WHERE strpos(tree, ':inh true') = 0 OR strpos(tree, '{TABLESAMPLE') > 0
   OR rest NOT LIKE ':jointree {FROMEXPR :fromlist ({RANGETBLREF %:quals {NULLTEST :arg {VAR %:nulltesttype 0 %'
   OR octet_length(rest) - octet_length(replace(rest, '{', '')) <> 4 + 2 * relnatts
   OR EXISTS (SELECT 1 FROM generate_series(0, relnatts) AS place
              WHERE coalesce((SELECT a.attname FROM pg_attribute a
                              WHERE a.attrelid = versions
                                AND a.attnum = nullif(split_part(split_part(rest, ':varattno ', place + 2), ' ', 1), '')::smallint), '')
                    <> coalesce((SELECT a.attname FROM pg_attribute a WHERE a.attrelid = view AND a.attnum = place), 'sys_to'));

-- What others built on each relation. An entity's own read view does not count. The server records no use of a column for a whole
-- row, so a tree that has one uses them all. For a retired view, the last value is the output that shows the column.
SELECT c.relname, CASE v.relkind WHEN 'm' THEN 'materialized view ' WHEN 'v' THEN 'view ' ELSE 'a rule on ' END
           || n.nspname || '.' || v.relname,
       CASE WHEN c.relkind = 'v' AND strpos(r.ev_action::text, ':varattno 0 ') > 0 THEN -1 ELSE d.refobjsubid END,
       CASE WHEN strpos(v.relname, '_was_') > 0 THEN substring(r.ev_action::text from
           ':resno ([0-9]+) :resname [^ ]+ :ressortgroupref 0 :resorigtbl ' || c.oid || ' :resorigcol ' || d.refobjsubid || ' ') END
FROM pg_class c
JOIN pg_depend d ON d.refclassid = 'pg_class'::regclass AND d.refobjid = c.oid AND d.classid = 'pg_rewrite'::regclass
JOIN pg_rewrite r ON r.oid = d.objid AND r.ev_class <> c.oid
JOIN pg_class v ON v.oid = r.ev_class
JOIN pg_namespace n ON n.oid = v.relnamespace
WHERE NOT (v.relnamespace = c.relnamespace AND v.relname || '_actual' = c.relname) AND ${relations}
UNION ALL
SELECT c.relname, 'trigger ' || g.tgname, 0, NULL
FROM pg_class c
JOIN pg_trigger g ON g.tgrelid = c.oid
WHERE c.relkind = 'v' AND ${relations};

-- Each t_as_of: whether it returns the rows of t, its body, that of its guard, and a view that someone built on it.
SELECT p.proname, EXISTS (SELECT 1 FROM pg_type y WHERE y.oid = p.prorettype AND p.proretset
                          AND y.typnamespace = p.pronamespace AND y.typname || '_as_of' = p.proname),
       p.prosrc, coalesce(g.prosrc, ''), n.nspname || '.' || v.relname
FROM pg_proc p
LEFT JOIN pg_proc g ON g.proname = ('_' || p.proname)::name AND g.proargtypes = p.proargtypes
                   AND g.pronamespace = p.pronamespace AND g.prosecdef
LEFT JOIN pg_depend d ON d.refclassid = 'pg_proc'::regclass AND d.refobjid = p.oid AND d.classid = 'pg_rewrite'::regclass
LEFT JOIN pg_rewrite r ON r.oid = d.objid
LEFT JOIN pg_class v ON v.oid = r.ev_class
LEFT JOIN pg_namespace n ON n.oid = v.relnamespace
WHERE ${functions};

SELECT object, CASE WHEN (item).grantee = 0 THEN 'public' ELSE pg_get_userbyid((item).grantee) END,
       (item).privilege_type, attname, (item).is_grantable
FROM (SELECT c.relname::text AS object, aclexplode(c.relacl) AS item, NULL::name AS attname
      FROM pg_class c WHERE c.relacl IS NOT NULL AND ${relations}
      UNION ALL
      SELECT c.relname, aclexplode(a.attacl), a.attname
      FROM pg_class c JOIN pg_attribute a ON a.attrelid = c.oid
      WHERE c.relkind = 'v' AND a.attacl IS NOT NULL AND NOT a.attisdropped AND ${relations}
      UNION ALL
      SELECT p.proname, aclexplode(p.proacl), NULL FROM pg_proc p WHERE p.proacl IS NOT NULL AND ${functions}
      UNION ALL
      SELECT '', aclexplode(n.nspacl), NULL FROM pg_namespace n WHERE n.nspname = ${schema}::name) AS items;

SELECT c.relname, k.conname, k.convalidated, k.conkey[1]
FROM pg_class c
JOIN pg_constraint k ON k.conrelid = c.oid AND k.contype = 'c' AND k.conislocal AND k.conname LIKE E'\\_datamart\\_%'
WHERE ${relations};

-- Each helper: its name, its comment, and what DROP calls it. Given a join, the planner may start from all comments.
-- Then each view that is a security barrier.
SELECT name, comment, object
FROM (SELECT name, object,
             (SELECT d.description FROM pg_description d WHERE d.objoid = o.id AND d.classoid = o.class AND d.objsubid = 0) AS comment
      FROM (SELECT c.oid AS id, c.tableoid AS class, c.relname::text AS name, format('VIEW %I.%I', ${schema}::name, c.relname) AS object
            FROM pg_class c
            WHERE c.relkind = 'v' AND ${relations}
            UNION ALL
            SELECT x.oid, x.tableoid, x.relname::text, format('INDEX %I.%I', ${schema}::name, x.relname)
            FROM pg_class c
            JOIN pg_index i ON i.indrelid = c.oid
            JOIN pg_class x ON x.oid = i.indexrelid
            WHERE ${relations}
            UNION ALL
            SELECT p.oid, p.tableoid, p.proname || '(' || oidvectortypes(p.proargtypes) || ')',
                   format('FUNCTION %I.%I(%s)', ${schema}::name, p.proname, oidvectortypes(p.proargtypes))
            FROM pg_proc p
            WHERE ${routines}) AS o
      OFFSET 0) AS commented
WHERE comment LIKE 'datamart helper of %'
UNION ALL
SELECT c.relname, 'barrier', '' FROM pg_class c
WHERE c.relkind = 'v' AND c.reloptions && '{security_barrier=true,security_barrier=on}' AND ${relations};

SELECT 1 FROM pg_namespace n JOIN pg_class c ON c.relnamespace = n.oid
WHERE n.nspname = ${schema}::name AND c.relname = '_datamart_entities';

SELECT 1 WHERE NOT EXISTS (SELECT 1 FROM pg_namespace n JOIN pg_class c ON c.relnamespace = n.oid
                           WHERE n.nspname = ${schema}::name AND c.relname = '_datamart_operations');

-- The comment of a table's first partition lists those that hold rows, as Partitions keeps it. These are the ones that are gone.
SELECT relname, period, first
FROM (SELECT c.oid AS parent, c.relname, format('%I.%I', ${schema}::name, p.relname) AS first,
             unnest(string_to_array(substring(obj_description(p.oid, 'pg_class') from '^datamart partitions with rows: (.+)'), ' ')) AS period
      FROM pg_class c
      JOIN pg_inherits h ON h.inhparent = c.oid
      JOIN pg_class p ON p.oid = h.inhrelid AND p.relname ~ '^_datamart_.*_none$'
      WHERE c.relkind = 'p' AND ${relations}) AS recorded
WHERE (parent, period) NOT IN (SELECT c.oid, substring(p.relname from '[^_]*$')
                               FROM pg_class c
                               JOIN pg_inherits h ON h.inhparent = c.oid
                               JOIN pg_class p ON p.oid = h.inhrelid
                               WHERE c.relkind = 'p' AND ${relations})
ORDER BY 1, 2
