-- The attributes that describe a product. One in which the variants of a family differ is an option.
WITH cells AS MATERIALIZED (
  SELECT row, position, regexp_replace(replace(lower(title), ' ', '_'), '^g[:_]', '') AS code, value
  FROM {products:cells}
  WHERE title REGEXP '(?i)^(g[:_])?(colou?r|size|material|pattern|gender|age.group|brand|condition|multipack|energy.efficiency.class|product.(length|width|height|weight|highlight|detail.*))$'
),
-- An element that is repeated arrives as a list.
listed AS MATERIALIZED (
  SELECT c.row, c.position, c.code, v.value, v.type = 'object' AS has_parts
  FROM cells c, json_each(CASE WHEN c.value LIKE '[%' AND json_valid(c.value) THEN c.value ELSE json_array(c.value) END) v
),
plain AS MATERIALIZED (
  SELECT l.row, l.position, l.code, html_unescape(l.value) AS value, p.parent
  FROM listed l
  JOIN views.products p ON p.key = l.row
  WHERE l.code NOT LIKE 'product_detail%'
),
options AS MATERIALIZED (
  SELECT parent, code FROM plain
  WHERE parent NOTNULL AND code IN ('color', 'colour', 'size', 'material', 'pattern', 'gender', 'age_group')
  GROUP BY parent, code
  HAVING count(DISTINCT value) > 1
)
SELECT a.row AS key, upper(substr(replace(a.code, 'product_', ''), 1, 1)) || replace(substr(replace(a.code, 'product_', ''), 2), '_', ' ') AS type,
  a.value, NULL AS language, CASE WHEN o.code ISNULL THEN 'fact' ELSE 'option' END AS role, a.position
FROM plain a
LEFT JOIN options o ON o.parent = a.parent AND o.code = a.code
-- These say nothing unless they differ.
WHERE o.code NOTNULL OR (a.code NOT IN ('gender', 'age_group') AND NOT (a.code = 'condition' AND lower(a.value) IN ('new', 'neu', 'neuf')))
UNION ALL
SELECT row, value ->> 'attribute_name', value ->> 'attribute_value', NULL, 'fact', position FROM listed WHERE has_parts AND code = 'product_detail'
UNION ALL
SELECT n.row, n.value, v.value, NULL, 'fact', n.position
FROM cells n
JOIN cells v ON v.row = n.row AND v.code = 'product_detail.attribute_value'
WHERE n.code = 'product_detail.attribute_name'
UNION ALL
-- A text file has `section:name:value`, with commas between the details.
SELECT l.row, trim(regexp_extract(d.value, '^[^:]*:([^:]*):', 1)), trim(regexp_extract(d.value, '^[^:]*:[^:]*:(.*)', 1), ' "'), NULL, 'fact', l.position
FROM listed l, json_each(split(regexp_replace(l.value, ',([^,:]*:[^,:]*:)', char(1) || '${1}'), char(1))) d
WHERE l.code = 'product_detail' AND NOT l.has_parts
