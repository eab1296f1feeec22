-- The categories below the roots, which stand for whole shops.
WITH RECURSIVE export AS MATERIALIZED (
  SELECT {categories:row} AS row, {categories.id} AS id, {categories.parent} AS parent, {categories.name} AS name FROM {categories:table}
),
tree (key, parent, name, seq, depth) AS (
  SELECT id, NULL, name, row, 0 FROM export WHERE parent ISNULL
  UNION ALL
  SELECT e.id, CASE WHEN t.depth > 0 THEN t.key END, e.name, e.row, t.depth + 1
  FROM tree t JOIN export e ON e.parent = t.key
  WHERE t.depth < 30
)
SELECT key, parent, name, NULL AS language, seq, depth FROM tree WHERE depth > 0
