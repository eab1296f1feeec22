-- Options and properties are lists such as `Colour:Red|Size:M`.
WITH export AS MATERIALIZED (
  SELECT +rowid AS row, {options} AS options, {properties} AS properties, {supplier} AS supplier FROM {products}
),
pairs AS (
  SELECT e.row, o.value AS pair, 'option' AS role, o.key AS position FROM export e, json_each(split(e.options, '|')) o
  UNION ALL
  SELECT e.row, o.value, 'fact', 101 + o.key FROM export e, json_each(split(e.properties, '|')) o
)
SELECT row AS key, regexp_extract(pair, '^([^:]+):', 1) AS type, trim(regexp_extract(pair, ':(.*)', 1)) AS value,
  NULL AS language, role, position
FROM pairs
UNION ALL
SELECT row, 'Brand', supplier, NULL, 'fact', 100 FROM export
