-- Shopify has a row for each variant and each further picture. Only the first row of a handle describes the product.
WITH export AS MATERIALIZED (
  SELECT +rowid AS row, lower({handle}) AS handle, {title} AS title, {description} AS description,
    {type} AS type, nullif({taxonomy}, 'Uncategorized') AS taxonomy, {published} AS published, {status} AS status,
    nullif(concat_ws('/', nullif({option1}, 'Default Title'), {option2}, {option3}), '') AS options,
    ltrim({sku}, '''') AS sku, ltrim({barcode}, '''') AS barcode, {price} AS price, {compare_at} AS compare_at,
    {image} AS image, {variant_image} AS variant_image,
    coalesce({option1}, {sku}, {price}) NOTNULL AS is_variant
  FROM {products}
),
handles AS MATERIALIZED (
  SELECT handle, coalesce(min(row) FILTER (WHERE title NOTNULL), min(row)) AS first_row,
    min(row) FILTER (WHERE image NOTNULL) AS image_row, sum(is_variant) AS variants
  FROM export
  GROUP BY handle
),
products AS MATERIALIZED (
  SELECT h.*, e.title, e.description, i.image,
    coalesce(first_value(e.type) OVER (PARTITION BY lower(e.type) ORDER BY e.row), regexp_replace(e.taxonomy, ' > .* > ', ' > ')) AS category,
    CASE
      WHEN e.title ISNULL AND e.sku ISNULL THEN 'have neither a title nor a SKU'
      WHEN lower(e.status) IN ('draft', 'archived') THEN 'are drafts or archived'
      WHEN lower(e.published) IN ('false', '0', 'no') OR lower(e.status) = 'unlisted' THEN 'are not published'
    END AS left_out
  FROM handles h
  JOIN export e ON e.row = h.first_row
  LEFT JOIN export i ON i.row = h.image_row
)
-- A product with several variants is a family, which has no row of its own in the export.
SELECT -first_row AS key, NULL AS row, handle, NULL AS parent, true AS is_family, left_out, NULL AS sku, title AS name,
  NULL AS summary, description, image, category, NULL AS gtin,
  NULL AS currency, NULL AS price, NULL AS sale_price, NULL AS sale_from, NULL AS sale_to
FROM products
WHERE variants > 1
UNION ALL
SELECT e.row, e.row, concat_ws('/', e.handle, e.options), CASE WHEN p.variants > 1 THEN -p.first_row END, false,
  CASE
    WHEN e.handle ISNULL THEN 'have no handle'
    WHEN NOT e.is_variant AND (p.variants > 0 OR e.row <> p.first_row) THEN 'only add a picture'
    ELSE p.left_out
  END,
  nullif(e.sku, ''), p.title, NULL, CASE WHEN p.variants < 2 THEN p.description END, coalesce(p.image, e.variant_image),
  p.category, e.barcode, {currency},
  CASE WHEN e.compare_at - e.price > 0 AND e.price + 0 > 0 THEN e.compare_at ELSE e.price END,
  CASE WHEN e.compare_at - e.price > 0 THEN e.price END, NULL, NULL
FROM export e
LEFT JOIN products p ON p.handle = e.handle
