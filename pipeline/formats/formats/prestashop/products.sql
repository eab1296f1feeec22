-- PrestaShop has a file of products and one of combinations. A combination's price is its product's plus an impact.
WITH RECURSIVE export AS MATERIALIZED (
  SELECT +rowid AS row, {id} AS id, {active} AS active, {name} AS name, {categories} AS categories, {reference} AS reference,
    {summary} AS summary, {description} AS description, {images} AS images, {gtin} AS gtin,
    CASE WHEN {show_price} IS NOT '0' THEN coalesce({price}, {net}) END AS price,
    -- An impact is before tax.
    CASE WHEN {net} REGEXP '[1-9１-９]' THEN decimal_div({gross}, {net}, 8) END AS tax_factor,
    {discount} AS discount, {percent} AS percent,
    regexp_extract({sale_from}, '^[^0 ]\S*|^0[1-9]\S*') AS sale_from, regexp_extract({sale_to}, '^[^0 ]\S*|^0[1-9]\S*') AS sale_to
  FROM {products}
),
choices AS MATERIALIZED (
  SELECT {combinations:row} AS row, {combinations.id} AS id, {combinations.product_reference} AS product_reference,
    {combinations.reference} AS reference, {combinations.gtin} AS gtin,
    {combinations.impact} AS impact
  FROM {combinations}
),
combinations AS MATERIALIZED (
  SELECT c.*, coalesce(min(e.row), min(r.row)) AS product
  FROM choices c
  LEFT JOIN export e ON e.id = c.id
  LEFT JOIN export r ON c.id ISNULL AND r.reference = c.product_reference
  GROUP BY c.row
),
known AS MATERIALIZED (SELECT {categories.id} AS id, {categories.name} AS name, {categories.parent} AS parent FROM {categories:table}),
paths (id, name, parent, path, depth) AS (
  SELECT id, name, parent, name, 0 FROM known
  UNION ALL
  SELECT p.id, p.name, k.parent, k.name || '/' || p.path, p.depth + 1
  FROM paths p JOIN known k ON p.parent IN (k.id, k.name) AND k.parent IS NOT k.name
  WHERE p.depth < 8
),
lookup AS MATERIALIZED (
  SELECT word, path, max(depth) FROM (SELECT id AS word, path, depth FROM paths UNION ALL SELECT name, path, depth FROM paths) GROUP BY word
),
-- A product's home is the deepest of its categories, without the shop's root.
homes AS MATERIALIZED (
  SELECT row, path, row_number() OVER (PARTITION BY row ORDER BY json_array_length(split(path, '/')) DESC, place) AS rank
  FROM (
    SELECT e.row, c.key AS place,
      regexp_replace(coalesce(l.path, c.value), '(?i)^((root|home|accueil|inicio|startseite|racine)(/|$))+', '') AS path
    FROM export e, json_each(split(regexp_replace(e.categories, '[;|]', ','), ',')) c
    LEFT JOIN lookup l ON l.word = c.value
  )
  WHERE path REGEXP '\D'
),
rows AS (
  SELECT e.row AS key, e.row, coalesce(e.id, e.reference) AS handle, NULL AS parent,
    e.row IN (SELECT product FROM combinations WHERE product NOTNULL) AS is_family,
    CASE WHEN e.active = '0' THEN 'are not active' END AS left_out,
    e.reference AS sku, e.name, e.summary, e.description, regexp_extract(e.images, '[^,;]+') AS image,
    regexp_replace(h.path, '(\S)/(\S)', '${1} > ${2}') AS category, e.gtin,
    decimal_round(e.price, 2) AS price, e.discount, e.percent, e.sale_from, e.sale_to
  FROM export e
  LEFT JOIN homes h ON h.row = e.row AND h.rank = 1
  UNION ALL
  SELECT -c.row, c.row, coalesce(c.reference, e.id), c.product, false,
    CASE WHEN c.product ISNULL THEN 'are combinations of a product that is not in the export' END,
    c.reference, NULL, NULL, NULL, NULL, NULL, c.gtin,
    decimal_round(decimal_add(e.price, decimal_mul(coalesce(c.impact, 0), coalesce(e.tax_factor, 1))), 2),
    e.discount, e.percent, e.sale_from, e.sale_to
  FROM combinations c
  LEFT JOIN export e ON e.row = c.product
)
SELECT key, row, handle, parent, is_family, left_out, sku, name, summary, description, image, category, gtin,
  coalesce((SELECT max(CASE WHEN instr(price, '€') THEN 'EUR' WHEN instr(price, '£') THEN 'GBP' END) FROM export), {currency}) AS currency,
  price,
  CASE
    WHEN discount REGEXP '[1-9１-９]' AND price - discount > 0 THEN decimal_round(decimal_sub(price, discount), 2)
    WHEN percent REGEXP '[1-9１-９]' THEN decimal_div(decimal_mul(price, decimal_sub(100, rtrim(percent, ' %'))), 100, 2)
  END AS sale_price,
  sale_from, sale_to
FROM rows
