-- The SKUs that each configurable or grouped product lists, as `sku=A-S,size=S|sku=A-M,size=M` and `A=1.0000,B=2.0000`.
WITH export AS MATERIALIZED (
  SELECT +rowid AS row, {variations} AS variations, {members} AS members FROM {products}
),
links AS (
  SELECT e.row AS parent, 0 AS rank, trim(regexp_extract(v.value, '(?:^|,)\s*sku=([^,]*)', 1)) AS sku, v.value AS options
  FROM export e, json_each(split(e.variations, '|')) v
  UNION ALL
  SELECT e.row, 1, regexp_replace(m.value, '=[\d.]*$', ''), NULL FROM export e, json_each(split(e.members, ',')) m
),
ranked AS (SELECT *, first_value(parent) OVER (PARTITION BY sku ORDER BY rank, parent) AS home FROM links)
-- Some exports repeat a SKU for each of its options.
SELECT sku, parent, group_concat(options, ',') AS options FROM ranked WHERE parent = home GROUP BY sku
