-- Shopware 5 has a row for each variant and each quantity break. `mainnumber` is the number of the main variant.
WITH export AS MATERIALIZED (
  SELECT +rowid AS row, {number} AS number, coalesce({main}, {number}) AS main, {name} AS name, {addition} AS addition,
    {active} AS active, {description} AS description, {images} AS images, {gtin} AS gtin,
    replace(regexp_extract({categories}, '^[^|]*[^|0-9][^|]*'), '->', ' > ') AS category,
    min(rowid) OVER (PARTITION BY {number}) AS first_row
  FROM {products}
),
families AS MATERIALIZED (
  SELECT main, name, description, min(row) AS row FROM export WHERE row = first_row GROUP BY main HAVING count(*) > 1
)
SELECT -row AS key, NULL AS row, main AS handle, NULL AS parent, true AS is_family, NULL AS left_out, NULL AS sku, name,
  NULL AS summary, description, NULL AS image, NULL AS category, NULL AS gtin
FROM families
UNION ALL
SELECT e.row, e.row, e.number, -f.row, false,
  CASE WHEN e.row <> e.first_row THEN 'only add a price' WHEN e.active = '0' THEN 'are not active' END,
  e.number, CASE WHEN f.row ISNULL THEN e.name ELSE e.addition END, NULL, e.description, split(e.images, '|') ->> 0,
  e.category, e.gtin
FROM export e
LEFT JOIN families f ON f.main = e.main
