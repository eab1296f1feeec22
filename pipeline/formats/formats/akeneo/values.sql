-- Each value of each product and product model. A title is `ATTRIBUTE[-LOCALE][-CHANNEL][-CURRENCY or -unit]`.
-- A variant also gets the values of the model between it and its family.
WITH models AS MATERIALIZED (SELECT {models:row} AS row, {models.code} AS code, {models.parent} AS parent FROM {models}),
products AS MATERIALIZED (SELECT +rowid AS row, {parent} AS parent FROM {products}),
inner_models AS MATERIALIZED (
  SELECT p.row, m.row AS model FROM products p JOIN models m ON m.code = p.parent WHERE m.parent NOTNULL
),
cells AS MATERIALIZED (
  SELECT row AS key, title, value, position FROM {products:cells}
  UNION ALL SELECT -row, title, value, position FROM {models:cells}
  UNION ALL SELECT i.row, c.title, c.value, c.position FROM inner_models i JOIN {models:cells} c ON c.row = i.model
),
types AS MATERIALIZED (
  SELECT {attributes.code} AS code, replace({attributes.type}, 'pim_catalog_', '') AS type, {attributes:row} AS position FROM {attributes}
),
titles AS MATERIALIZED (
  SELECT title, regexp_extract(title, '^[^-]+') AS code, regexp_extract(title, '-([a-z]{2,3})_[A-Z]', 1) AS language,
    regexp_extract(title, '-([A-Z]{3}|unit)$', 1) AS part
  FROM (SELECT DISTINCT title FROM cells)
  WHERE title NOT IN ('uuid', 'code', 'family', 'family_variant', 'categories', 'enabled', 'parent', 'groups', 'created', 'updated')
    AND title IS NOT {sku:title} AND NOT title REGEXP '-(groups|products|product_models|product_uuids)(-quantity)?$|^quality_score'
),
ranked AS (
  SELECT c.key, t.code, coalesce(t.language, '') AS language, coalesce(t.part, '') AS part, c.value, y.type,
    coalesce(y.position, c.position) AS position,
    -- The channel for print wins, and then that for the shop.
    row_number() OVER (
      PARTITION BY c.key, t.code, t.language, t.part ORDER BY t.title LIKE '%-print%' DESC, t.title LIKE '%-ecommerce%' DESC, t.title
    ) AS rank
  FROM cells c
  JOIN titles t ON t.title = c.title
  LEFT JOIN types y ON y.code = t.code
)
SELECT key, code, language, part, value, type, position FROM ranked WHERE rank = 1
