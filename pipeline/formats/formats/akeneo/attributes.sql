-- The values as they print: options by their labels, measures with their units, and yes or no in words.
WITH families AS MATERIALIZED (SELECT {families.code} AS code, {families.label} AS label FROM {families}),
variants AS MATERIALIZED (
  SELECT {variants.code} AS code, ',' || concat_ws(',', {variants.axes1}, {variants.axes2}) || ',' AS axes FROM {variants}
),
units AS MATERIALIZED (SELECT key, code, language, value FROM views."values" WHERE part = 'unit'),
sorted AS MATERIALIZED (
  SELECT v.key, v.code, v.language, v.type, v.position, v.value, u.value AS unit,
    CASE
      WHEN v.code IN ('name', 'title', 'product_name', 'variation_name') OR v.code = f.label THEN 'name'
      WHEN v.code IN ('description', 'long_description', 'variation_description') THEN 'description'
      WHEN v.code = 'short_description' THEN 'summary'
      WHEN v.code IN ('ean', 'gtin', 'upc') THEN 'gtin'
      WHEN v.type = 'image' OR v.value REGEXP '(?i)\.(jpe?g|png|gif|webp|tiff?)$' THEN 'image'
    END AS text,
    CASE WHEN p.parent NOTNULL AND instr(a.axes, ',' || v.code || ',') THEN 'option' ELSE 'fact' END AS role
  FROM views."values" v
  JOIN views.products p ON p.key = v.key
  LEFT JOIN families f ON f.code = p.family
  LEFT JOIN variants a ON a.code = p.variant
  LEFT JOIN units u ON u.key = v.key AND u.code = v.code AND u.language = v.language
  WHERE v.part = '' AND coalesce(v.type, '') NOT IN ('file', 'identifier') AND v.type IS NOT 'pim_catalog_asset_collection'
    AND NOT v.code REGEXP '(?i)^(meta_|seo_|erp_|url_|keywords$|release_date$)' AND NOT v.value REGEXP '^files/.*\.pdf$'
),
texts AS MATERIALIZED (
  SELECT key, text, language, value, row_number() OVER (PARTITION BY key, text, language ORDER BY code <> text, position) AS rank,
    row_number() OVER (PARTITION BY key, text ORDER BY language <> '', code <> text, language <> 'en', position) AS overall
  FROM sorted
  WHERE text NOTNULL
),
names AS MATERIALIZED (SELECT attribute, code, language, label FROM views.labels WHERE what = 'option'),
choices AS MATERIALIZED (
  SELECT s.key, s.code, s.language, s.role, s.position, o.value AS choice
  FROM sorted s, json_each(split(s.value, ',')) o
  WHERE s.text ISNULL AND s.type LIKE '%select'
),
languages AS MATERIALIZED (SELECT DISTINCT language FROM texts UNION SELECT '')
SELECT key, text AS type,
  CASE WHEN value REGEXP '</|<br' THEN replace(value, '\n', '<br>') ELSE replace(value, '\n', char(10)) END AS value,
  nullif(language, '') AS language, 'text' AS role, 0 AS position
FROM texts
WHERE rank = 1 AND (language <> '' OR text NOT IN ('name', 'image'))
UNION ALL
-- A name or a picture in another language is better than none.
SELECT key, text, value, NULL, 'text', 0 FROM texts WHERE overall = 1 AND text IN ('name', 'image')
UNION ALL
SELECT c.key, c.code, coalesce(n.label, fallback.label, replace(c.choice, '_', ' ')), nullif(l.language, ''), c.role, c.position
FROM choices c
JOIN languages l ON c.language IN ('', l.language)
LEFT JOIN names n ON n.attribute = c.code AND n.code = c.choice AND n.language = l.language
LEFT JOIN names fallback ON fallback.attribute = c.code AND fallback.code = c.choice AND fallback.language = ''
UNION ALL
SELECT s.key, s.code,
  coalesce('{"de": ["nein", "ja"], "fr": ["non", "oui"], "es": ["no", "sí"], "it": ["no", "sì"], "nl": ["nee", "ja"]}' -> ('$."' || l.language || '"'),
    '["no", "yes"]') ->> (s.value = '1'),
  nullif(l.language, ''), s.role, s.position
FROM sorted s
JOIN languages l ON s.language IN ('', l.language)
WHERE s.type = 'boolean'
UNION ALL
SELECT key, code,
  concat_ws(' ',
    CASE WHEN type IN ('number', 'metric') OR unit NOTNULL THEN regexp_replace(value, '\.0*$|(\.\d*[1-9])0+$', '${1}') ELSE replace(value, '\n', char(10)) END,
    coalesce('{"GRAM": "g", "KILOGRAM": "kg", "MILLIGRAM": "mg", "POUND": "lb", "OUNCE": "oz", "MILLIMETER": "mm", "CENTIMETER": "cm",
      "METER": "m", "INCH": "in", "FEET": "ft", "LITER": "l", "MILLILITER": "ml", "CENTILITER": "cl", "WATT": "W", "KILOWATT": "kW",
      "VOLT": "V", "AMPERE": "A", "HERTZ": "Hz", "KILOHERTZ": "kHz", "MEGAHERTZ": "MHz", "GIGAHERTZ": "GHz", "CELSIUS": "°C",
      "MEGABYTE": "MB", "GIGABYTE": "GB", "TERABYTE": "TB", "SQUARE_METER": "m²", "CUBIC_METER": "m³", "DECIBEL": "dB"}' ->> unit,
      replace(lower(unit), '_', ' '))),
  nullif(language, ''), role, position
FROM sorted
WHERE text ISNULL AND coalesce(type, '') NOT LIKE '%select' AND type IS NOT 'boolean'
