-- An attribute is four columns with one number in their titles: its name, its values, visible, and global.
WITH titles AS MATERIALIZED (SELECT DISTINCT title FROM {products:cells}),
numbers AS MATERIALIZED (SELECT title, regexp_extract(title, '^[^:：\d]*(\d+)[^:：]*$', 1) AS number FROM titles),
warnings AS MATERIALIZED (SELECT title FROM titles WHERE title REGEXP '(?i)warning|hazard|safety|warnhinweis|gefahr'),
numbered AS MATERIALIZED (
  SELECT c.row, c.position, c.title, c.value, n.number FROM {products:cells} c JOIN numbers n ON n.title = c.title WHERE n.number NOTNULL
),
measures AS MATERIALIZED (
  SELECT +rowid AS row, {weight:title} AS title, {weight} AS value, 1 AS position FROM {products}
  UNION ALL SELECT rowid, {length:title}, {length}, 2 FROM {products}
  UNION ALL SELECT rowid, {width:title}, {width}, 3 FROM {products}
  UNION ALL SELECT rowid, {height:title}, {height}, 4 FROM {products}
)
SELECT name.row AS key, html_unescape(name.value) AS type,
  html_unescape(replace(regexp_replace(v.value, '^''([-=+@])', '${1}'), '\,', ',')) AS value, NULL AS language,
  CASE WHEN p.parent NOTNULL THEN 'option' ELSE 'fact' END AS role, name.position
FROM numbered name
JOIN views.products p ON p.key = name.row
JOIN numbered v ON v.row = name.row AND v.position = name.position + 1 AND v.number = name.number
LEFT JOIN numbered visible ON visible.row = name.row AND visible.position = name.position + 2 AND visible.number = name.number
LEFT JOIN numbered global ON global.row = name.row AND global.position = name.position + 3 AND global.number = name.number
WHERE (name.title REGEXP '(?i)^(attribute? \d+ name|nom(bre|e)? d.* at+ribut[oe]? \d+)$'
    OR (global.value IN ('0', '1') AND NOT name.title REGEXP '(?i)value'))
  AND (p.parent NOTNULL OR p.is_family OR visible.value IS NOT '0' OR name.value REGEXP '(?i)warning|hazard|safety|warnhinweis|gefahr')
UNION ALL
-- The title has the unit, as in `Weight (kg)`.
SELECT row, regexp_replace(title, '\s*[(（].*', ''),
  concat_ws(' ', regexp_replace(value, '^([.,])', '0${1}'), regexp_extract(title, '[(（](.*)[)）]', 1)), NULL, 'fact', 1000 + position
FROM measures
WHERE value REGEXP '[1-9]'
UNION ALL
SELECT rowid, {brands:title}, html_unescape(replace({brands}, '\,', ',')), NULL, 'fact', 0 FROM {products}
UNION ALL
-- Other columns belong to plugins, and print only if they warn of something.
SELECT row, trim(replace(regexp_replace(title, '^[^:]*:', ''), '_', ' ')), value, NULL, 'fact', 2000 + position
FROM {products:cells}
WHERE title IN (SELECT title FROM warnings) AND value REGEXP '\pL{3}' AND NOT value REGEXP '^(field_|a:\d+:)'
