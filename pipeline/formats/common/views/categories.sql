-- A category for each step of each path in products.sql, such as `Tools > Saws`.
WITH RECURSIVE steps (key, parent, name, rest, seq) AS (
  SELECT NULL, NULL, NULL, category || ' > ', min(rowid) FROM views.products WHERE category NOTNULL GROUP BY category
  UNION ALL
  SELECT coalesce(key || ' > ', '') || substr(rest, 1, instr(rest, ' > ') - 1), key,
    substr(rest, 1, instr(rest, ' > ') - 1), substr(rest, instr(rest, ' > ') + 3), seq
  FROM steps
  WHERE instr(rest, ' > ')
)
SELECT key, parent, name, NULL AS language, min(seq) AS seq FROM steps WHERE key NOTNULL GROUP BY key
