-- Each row of products.sql with its id in the catalog, or with the reason why it is left out.
-- A product's id is its SKU. If it has no SKU of its own, the id starts with `~`.
WITH joined AS (
  SELECT p.key, p.rowid AS seq, p.is_family, p.sku, p.category, f.key AS family_key,
    coalesce(p.handle, p.sku, p.name, p.key) AS handle, coalesce(p.left_out, f.left_out) AS left_out
  FROM views.products p
  LEFT JOIN views.products f ON f.key = p.parent AND f.is_family
),
counted AS (
  SELECT *,
    sum(left_out ISNULL AND NOT is_family) OVER (PARTITION BY coalesce(family_key, key)) AS variants,
    sum(left_out ISNULL AND NOT is_family) OVER (PARTITION BY sku) AS sku_uses,
    max(category) OVER (PARTITION BY coalesce(family_key, key)) AS any_category,
    nullif(row_number() OVER (PARTITION BY is_family, handle ORDER BY seq), 1) AS repeat
  FROM joined
),
named AS MATERIALIZED (
  SELECT *,
    CASE
      WHEN is_family THEN concat_ws(' #', 'family:' || handle, repeat)
      WHEN sku NOTNULL AND sku_uses = 1 THEN sku
      ELSE concat_ws(' #', '~' || handle, repeat)
    END AS id
  FROM counted
)
SELECT n.key, n.id, n.seq, n.is_family, n.sku, n.variants, f.id AS family,
  CASE WHEN f.id ISNULL THEN coalesce(n.category, n.any_category) END AS category,
  coalesce(n.left_out, CASE WHEN n.variants = 0 THEN 'have no variant that is on sale' END) AS left_out
FROM named n
LEFT JOIN named f ON f.key = n.family_key
ORDER BY n.seq
