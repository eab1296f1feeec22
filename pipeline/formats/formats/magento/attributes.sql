-- Magento packs attributes into one cell, as in `material=Wool|Silk,note="Dry, cool"`. A file may also give them columns.
WITH export AS MATERIALIZED (
  SELECT +rowid AS row, {sku} AS sku, lower({store}) AS store, {attributes} AS attributes, {name} AS name,
    {summary} AS summary, {description} AS description
  FROM {products}
),
packed AS (
  SELECT p.key, l.options AS cell, 'option' AS role FROM views.products p JOIN views.links l ON l.sku = p.sku AND p.parent NOTNULL
  UNION ALL
  SELECT row, attributes, 'fact' FROM export
),
pieces AS MATERIALIZED (
  -- A comma ends a value only outside quotes, and before the next code.
  SELECT p.key, p.role, a.key AS position, a.value AS pair
  FROM packed p, json_each(split(
    regexp_replace(p.cell, '(?:^|,)\s*([A-Za-z0-9_]+=(?:"(?:[^"]|"")*"(?:\|"(?:[^"]|"")*")*)?)', char(1) || '${1}'), char(1))) a
),
titles AS MATERIALIZED (SELECT DISTINCT title FROM {products:cells}),
own_titles AS MATERIALIZED (
  SELECT title FROM titles
  WHERE NOT title REGEXP '(?ix) ^(sku|store_view_code|attribute_set_code|product_(type|websites|online|options_container)
    |categories|name|(short_)?description|weight|status|visibility|(additional|configurable|bundle|downloadable|giftcard)_.*
    |.*(_skus|_position|_at)|display_.*|page_layout|custom_.*|.*(qty|stock|backorders).*|use_config_.*|is_decimal_divided|website_id)$'
),
coded AS MATERIALIZED (
  SELECT key, role, position, lower(regexp_extract(pair, '^([A-Za-z0-9_]+)=', 1)) AS code,
    replace(regexp_replace(regexp_replace(pair, '(?s)^[A-Za-z0-9_]+=(?:"(.*)"$)?', '${1}'), '"?\|"?', ', '), '""', '"') AS value
  FROM pieces
  UNION ALL
  SELECT row, 'fact', 1000 + position, lower(title), value
  FROM {products:cells}
  WHERE title IN (SELECT title FROM own_titles)
),
-- An option wins over the same attribute of the variant.
chosen AS MATERIALIZED (
  SELECT *, row_number() OVER (PARTITION BY key, code ORDER BY role DESC, position) AS rank
  FROM coded
  WHERE code NOT IN ('sku', 'default', 'display') AND NOT code REGEXP '(?x) price|image|^(url|meta|msrp|map|gift|tax|am|ts_packaging)_|_(from|to)(_date)?$
    |^(has_options|required_options|options_container|quantity_and_stock_status|cost|sale|shipment_type|sku_type|weight_type|links_.*)$'
),
store_views AS MATERIALIZED (
  SELECT p.key, e.name, e.summary, e.description, l.key AS language, min(e.row)
  FROM export e
  JOIN views.products p ON p.sku = e.sku AND p.left_out ISNULL AND p.row <> e.row
  JOIN json_each('{"de": "de|de_de|german|deutsch", "fr": "fr|fr_fr|french|francais", "es": "es|es_es|spanish", "en": "en|en_us|en_gb|english",
    "it": "it|it_it|italian", "nl": "nl|nl_nl|dutch", "pt": "pt|pt_pt|pt_br", "pl": "pl|pl_pl|polish"}') l
    ON instr('|' || l.value || '|', '|' || e.store || '|')
  WHERE e.store NOTNULL
  GROUP BY p.key, l.key
)
SELECT key, upper(substr(code, 1, 1)) || replace(substr(code, 2), '_', ' ') AS type, value, NULL AS language, role,
  CASE role WHEN 'option' THEN position ELSE 100 + position END AS position
FROM chosen
WHERE rank = 1 AND (role = 'option' OR (value <> 'No' AND code <> 'new'))
UNION ALL SELECT key, 'badge', 'New', NULL, 'text', 0 FROM chosen WHERE rank = 1 AND code = 'new' AND value = 'Yes'
UNION ALL SELECT key, 'name', html_unescape(name), language, 'text', 0 FROM store_views
UNION ALL SELECT key, 'summary', summary, language, 'text', 0 FROM store_views
UNION ALL SELECT key, 'description', description, language, 'text', 0 FROM store_views
