-- A product model without a parent is a family. Its variants are the products beneath it, directly or through another model.
WITH models AS MATERIALIZED (
  SELECT {models:row} AS row, {models.code} AS code, {models.parent} AS parent, {models.categories} AS categories,
    {models.variant} AS variant
  FROM {models}
),
export AS MATERIALIZED (
  SELECT +rowid AS row, {sku} AS sku, {uuid} AS uuid, {enabled} AS enabled, {parent} AS parent, {categories} AS categories,
    {family} AS family
  FROM {products}
),
-- Without the file of models, the products that name one parent are still a family.
unlisted AS MATERIALIZED (
  SELECT parent AS code FROM export WHERE parent NOT IN (SELECT code FROM models WHERE code NOTNULL) AND parent NOTNULL GROUP BY parent
),
variants AS MATERIALIZED (SELECT {variants.code} AS code, {variants.family} AS family FROM {variants}),
rows AS MATERIALIZED (
  SELECT -m.row AS key, m.row, m.code AS handle, NULL AS parent, true AS is_family,
    CASE WHEN m.parent NOTNULL THEN 'are models between a family and its variants' END AS left_out,
    NULL AS sku, m.categories, v.family, m.variant
  FROM models m
  LEFT JOIN variants v ON v.code = m.variant
  UNION ALL
  SELECT code, NULL, code, NULL, true, NULL, NULL, NULL, NULL, NULL FROM unlisted
  UNION ALL
  SELECT e.row, e.row, coalesce(e.sku, e.uuid), coalesce(-root.row, -m.row, e.parent), false,
    CASE WHEN e.enabled = '0' THEN 'are disabled' END, e.sku, e.categories, e.family, m.variant
  FROM export e
  LEFT JOIN models m ON m.code = e.parent
  LEFT JOIN models root ON root.code = m.parent
),
tree AS MATERIALIZED (SELECT key, tree, depth FROM views.categories WHERE language ISNULL),
places AS MATERIALIZED (
  SELECT r.key, c.key AS place, t.key AS category, t.depth, count(*) OVER (PARTITION BY t.tree) AS size, t.tree
  FROM rows r, json_each(split(r.categories, ',')) c
  JOIN tree t ON t.key = c.value
),
-- A product's home is its deepest category in the tree `master`, or else in the tree that is used most.
homes AS MATERIALIZED (
  SELECT key, category, row_number() OVER (PARTITION BY key ORDER BY tree = 'master' DESC, size DESC, depth DESC, place) AS rank
  FROM places
)
SELECT r.key, r.row, r.handle, r.parent, r.is_family, r.left_out, r.sku, NULL AS name, NULL AS summary, NULL AS description,
  NULL AS image, h.category, NULL AS gtin, r.family, r.variant
FROM rows r
LEFT JOIN homes h ON h.key = r.key AND h.rank = 1
