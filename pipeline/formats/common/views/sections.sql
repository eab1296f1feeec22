-- The categories that hold something that prints. If there are any, one more holds the products without a category.
WITH RECURSIVE tree AS MATERIALIZED (SELECT key, min(parent) AS parent, min(seq) AS seq FROM views.categories GROUP BY key),
listed AS MATERIALIZED (SELECT DISTINCT category FROM views.items WHERE left_out ISNULL AND family ISNULL),
used (key) AS (
  SELECT category FROM listed
  UNION
  SELECT tree.parent FROM used JOIN tree ON tree.key = used.key
),
sections AS MATERIALIZED (SELECT * FROM tree WHERE key IN (SELECT key FROM used))
SELECT key, parent, seq,
  -- A section's own products come before its subsections.
  CASE WHEN {keeps_order} OR key IN (SELECT parent FROM sections WHERE parent NOTNULL) THEN 'manual' END AS sort
FROM sections
UNION ALL
SELECT '~', NULL, 900000000, CASE WHEN {keeps_order} THEN 'manual' END
WHERE EXISTS (SELECT 1 FROM sections)
  AND EXISTS (SELECT 1 FROM listed WHERE category ISNULL OR category NOT IN (SELECT key FROM sections))
