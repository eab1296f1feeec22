-- The categories below the roots of their trees. Without the file of categories, each code is a category of its own.
WITH RECURSIVE export AS MATERIALIZED (
  SELECT {categories:row} AS row, {categories.code} AS code, {categories.parent} AS parent FROM {categories:table}
),
trees (key, parent, tree, seq, depth) AS (
  SELECT code, NULL, code, row, 0 FROM export WHERE parent ISNULL
  UNION ALL
  SELECT e.code, CASE WHEN t.depth > 0 THEN t.key END, t.tree, e.row, t.depth + 1
  FROM trees t JOIN export e ON e.parent = t.key
  WHERE t.depth < 30
),
named AS MATERIALIZED (SELECT code, language, label FROM views.labels WHERE what = 'category'),
listed AS MATERIALIZED (SELECT +rowid AS row, {categories} AS codes FROM {products})
SELECT t.key, t.parent, n.label AS name, nullif(n.language, '') AS language, t.seq, t.tree, t.depth
FROM trees t
JOIN named n ON n.code = t.key
WHERE t.depth > 0
UNION ALL
SELECT c.value, NULL, upper(substr(c.value, 1, 1)) || replace(substr(c.value, 2), '_', ' '), NULL, min(l.row), '', 1
FROM listed l, json_each(split(l.codes, ',')) c
WHERE NOT EXISTS (SELECT 1 FROM export)
GROUP BY c.value
