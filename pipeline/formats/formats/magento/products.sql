-- Magento has a row for each SKU, and a further row for each store view in which something differs.
WITH export AS MATERIALIZED (
  SELECT +rowid AS row, {sku} AS sku, {store} AS store, lower({type}) AS type, {name} AS name, {summary} AS summary,
    {description} AS description, lower({online}) AS online, lower({visibility}) AS visibility,
    nullif(ltrim({image}, '/'), 'no_selection') AS image, {categories} AS categories,
    {price} AS price, {sale_price} AS sale_price, {sale_from} AS sale_from, {sale_to} AS sale_to
  FROM {products}
),
ranked AS MATERIALIZED (
  SELECT *, row_number() OVER (PARTITION BY sku ORDER BY store NOTNULL, row) AS rank FROM export
),
-- A product's home is the deepest of its categories, without the store's root. A slash in a name is written \/
homes AS MATERIALIZED (
  SELECT e.row, replace(replace(regexp_replace(c.value, '^[^/]*/', ''), '/', ' > '), char(1), '/') AS path,
    row_number() OVER (PARTITION BY e.row ORDER BY json_array_length(split(c.value, '/')) DESC, c.key) AS rank
  FROM export e, json_each(split(regexp_replace(replace(e.categories, '\/', char(1)), ',(\S|\s*Default Category)', char(10) || '${1}'), char(10))) c
  WHERE instr(c.value, '/')
)
SELECT e.row AS key, e.row, e.sku AS handle, l.parent, coalesce(e.type IN ('configurable', 'grouped'), false) AS is_family,
  CASE
    WHEN e.sku ISNULL THEN 'have no SKU'
    WHEN e.rank > 1 AND e.store NOTNULL THEN 'are for a store view'
    WHEN e.rank > 1 THEN 'repeat a SKU'
    WHEN e.online IN ('0', '2', 'no', 'disabled') THEN 'are disabled'
    WHEN l.parent ISNULL AND e.visibility IN ('not visible individually', '1') THEN 'are not visible in the shop'
  END AS left_out,
  e.sku, html_unescape(e.name) AS name,
  -- What stands in double braces is an instruction to the shop.
  CASE WHEN instr(e.summary, '{{') THEN regexp_replace(e.summary, '\{\{[^}]*\}\}', '') ELSE e.summary END AS summary,
  CASE WHEN instr(e.description, '{{') THEN regexp_replace(e.description, '\{\{[^}]*\}\}', '') ELSE e.description END AS description,
  e.image, html_unescape(h.path) AS category, NULL AS gtin, {currency} AS currency, e.price, e.sale_price,
  regexp_replace(e.sale_from, ',? \d+:.*', '') AS sale_from, regexp_replace(e.sale_to, ',? \d+:.*', '') AS sale_to
FROM ranked e
LEFT JOIN views.links l ON l.sku = e.sku AND e.type IS NOT 'configurable' AND e.type IS NOT 'grouped'
LEFT JOIN homes h ON h.row = e.row AND h.rank = 1
ORDER BY e.row
