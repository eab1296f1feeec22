-- Shopware has a row for each product and each variant. A variant takes from its parent whatever it leaves empty.
WITH export AS MATERIALIZED (
  SELECT +rowid AS row, {id} AS id, {parent} AS parent_id, {number} AS number, {active} AS active, {name} AS name,
    {description} AS description, {image} AS image, {gtin} AS gtin, {categories} AS categories
  FROM {products}
),
-- A product's home is the deepest of its categories.
homes AS MATERIALIZED (
  SELECT e.row, k.key, row_number() OVER (PARTITION BY e.row ORDER BY k.depth DESC, c.key) AS rank
  FROM export e, json_each(split(e.categories, '|')) c
  JOIN views.categories k ON k.key = c.value
)
SELECT e.row AS key, e.row, e.number AS handle, p.row AS parent,
  coalesce(e.id IN (SELECT parent_id FROM export WHERE parent_id NOTNULL), false) AS is_family,
  CASE WHEN lower(e.active) IN ('0', 'false') THEN 'are not active' END AS left_out,
  e.number AS sku, e.name, NULL AS summary, e.description, e.image, h.key AS category, e.gtin
FROM export e
LEFT JOIN export p ON p.id = e.parent_id
LEFT JOIN homes h ON h.row = e.row AND h.rank = 1
ORDER BY e.row
