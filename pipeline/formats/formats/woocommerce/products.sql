-- WooCommerce has a row for each product and each variation. A variation names its parent by SKU, or as `id:17`.
-- The export puts an apostrophe before what looks like a formula, writes a line break as \n, and a comma in a list as \,
WITH export AS MATERIALIZED (
  SELECT +rowid AS row, {id} AS id, lower({type}) AS type, regexp_replace({sku}, '^''([-=+@])', '${1}') AS sku,
    regexp_replace({name}, '^''([-=+@])', '${1}') AS name, ltrim({published}, '''') AS published,
    {summary} AS summary, {description} AS description, {gtin} AS gtin,
    replace({categories}, '\,', '&#44;') AS categories, {images} AS images,
    regexp_replace({parent}, '^''([-=+@])', '${1}') AS parent,
    {price} AS price, {sale_price} AS sale_price, {sale_from} AS sale_from, {sale_to} AS sale_to
  FROM {products}
),
names AS MATERIALIZED (
  SELECT name, min(row) AS row
  FROM (SELECT 'id:' || id AS name, row, type FROM export UNION ALL SELECT sku, row, type FROM export)
  WHERE coalesce(type, '') NOT LIKE '%variation%'
  GROUP BY name
),
linked AS MATERIALIZED (
  SELECT e.*, CASE WHEN e.type LIKE '%variation%' THEN coalesce(n.row, m.row) END AS parent_row
  FROM export e
  LEFT JOIN names n ON n.name = e.parent
  LEFT JOIN names m ON m.name = 'id:' || e.parent
),
-- A product's home is the deepest of its categories.
homes AS MATERIALIZED (
  SELECT e.row, c.value AS path,
    row_number() OVER (PARTITION BY e.row ORDER BY json_array_length(split(c.value, '>')) DESC, c.key) AS rank
  FROM export e, json_each(split(e.categories, ',')) c
  WHERE NOT c.value REGEXP '(?i)^(uncategori[sz]ed|unkategorisiert|non classé|s(in|em|enza) categor[ií]a|geen categorie)$'
),
texts AS MATERIALIZED (
  SELECT row, field, CASE WHEN text REGEXP '</|<br|&[#a-z0-9]+;'
    -- WordPress makes a line break of each new line that is not beside a block.
    THEN replace(regexp_replace(text, '(?i)\s*(</?(p|div|[uo]l|li|h\d|br|t[rdh]|table|tbody|thead)\b[^<>]*>)\s*', '${1}'), char(10), '<br>')
    ELSE text END AS text
  FROM (
    SELECT row, field, trim(regexp_replace(
      replace(replace(replace(text, '\\n', char(1)), '\n', char(10)), char(1), '\n'),
      -- Shortcodes are instructions to the shop's theme.
      '^''([-=+@])|\[/?(?:[a-z]+_[a-z_0-9]+|caption|gallery|embed|video|audio)(?: [^\]]*)?\]', '${1}'), ' ' || char(10, 13)) AS text
    FROM (SELECT row, 'summary' AS field, summary AS text FROM export UNION ALL SELECT row, 'description', description FROM export)
    WHERE text NOTNULL
  )
)
SELECT l.row AS key, l.row, coalesce(l.sku, l.id) AS handle, l.parent_row AS parent,
  coalesce(l.type LIKE '%variable%', false) OR l.row IN (SELECT parent_row FROM linked WHERE parent_row NOTNULL) AS is_family,
  CASE
    WHEN lower(l.published) NOT IN ('1', 'true', 'yes') THEN 'are drafts or private'
    WHEN l.type LIKE '%grouped%' THEN 'only group other products'
  END AS left_out,
  l.sku, html_unescape(l.name) AS name, s.text AS summary, d.text AS description,
  split(l.images, ',') ->> 0 AS image, html_unescape(regexp_replace(h.path, '\s*>\s*', ' > ')) AS category, l.gtin,
  {currency} AS currency, l.price, l.sale_price,
  regexp_replace(l.sale_from, '[ T]\d+:.*', '') AS sale_from, regexp_replace(l.sale_to, '[ T]\d+:.*', '') AS sale_to
FROM linked l
LEFT JOIN homes h ON h.row = l.row AND h.rank = 1
LEFT JOIN texts s ON s.row = l.row AND s.field = 'summary'
LEFT JOIN texts d ON d.row = l.row AND d.field = 'description'
ORDER BY l.row
