-- An export of variants has a record for each of them, with the name of their template.
WITH export AS MATERIALIZED (
  SELECT +rowid AS row, regexp_replace({name}, '^''([-=+])|^\[[^\]]*\] ', '${1}') AS name, {reference} AS reference, {price} AS price,
    {currency_code} AS currency, {category} AS category, {description} AS description, {gtin} AS gtin, {image} AS image,
    {template} AS template,
    -- Odoo writes false as `False`, or leaves the cell empty.
    lower(coalesce({active}, CASE WHEN max({active}) OVER () NOTNULL THEN 'false' END)) AS active,
    lower(coalesce({for_sale}, CASE WHEN max({for_sale}) OVER () NOTNULL THEN 'false' END)) AS for_sale
  FROM {products}
),
records AS MATERIALIZED (
  SELECT *, CASE WHEN row IN (SELECT record FROM views.records WHERE options NOTNULL) THEN coalesce(template, name) END AS family
  FROM export
),
families AS MATERIALIZED (
  SELECT family, min(row) AS row, common_words(name ORDER BY row) AS name
  FROM records
  WHERE family NOTNULL
  GROUP BY family
  HAVING count(*) > 1
)
SELECT -row AS key, NULL AS row, family AS handle, NULL AS parent, true AS is_family, NULL AS left_out, NULL AS sku, name,
  NULL AS summary, NULL AS description, NULL AS image, NULL AS category, NULL AS gtin,
  NULL AS currency, NULL AS price, NULL AS sale_price, NULL AS sale_from, NULL AS sale_to
FROM families
UNION ALL
SELECT r.row, r.row, NULL, -f.row, false,
  CASE
    WHEN coalesce(r.name, r.reference) ISNULL THEN 'continue the row before them'
    WHEN r.active IN ('false', '0') THEN 'are archived'
    WHEN r.for_sale IN ('false', '0') THEN 'cannot be sold'
  END,
  r.reference, r.name, NULL, r.description,
  -- A picture that is in the cell itself, as base64, is no file's name.
  CASE WHEN r.image REGEXP '(?i)^https?://|\.(jpe?g|png|webp|gif)$' THEN r.image END,
  -- An external id such as `product.product_category_5` is no name.
  CASE WHEN NOT r.category REGEXP '^\w+\.\w+$'
    THEN nullif(replace(regexp_replace(r.category, '^(All|Alle|Tous|Todos)( / |$)(Saleable( / |$))?', ''), ' / ', ' > '), '') END,
  r.gtin, coalesce(r.currency, {currency}), r.price, NULL, NULL, NULL
FROM records r
LEFT JOIN families f ON f.family = r.family
