-- Lists have a comma or a semicolon between their entries, each of which ends with its position, as in `Blue:0, 16 GB:1`.
WITH choices AS MATERIALIZED (
  SELECT {combinations:row} AS row, split(regexp_replace({combinations.attributes}, '[,;|]', char(1)), char(1)) AS names,
    split(CASE WHEN {combinations.values} REGEXP ':\d+\s*$'
      THEN regexp_replace({combinations.values}, ':\d+\s*([,;|]|$)', char(1))
      ELSE regexp_replace({combinations.values}, '[,;|]', char(1)) END, char(1)) AS "values"
  FROM {combinations}
),
export AS MATERIALIZED (
  SELECT +rowid AS row, {brand} AS brand, {condition} AS condition,
    split(CASE WHEN {features} REGEXP ':.*:\d+\s*$'
      THEN regexp_replace({features}, '([^,;|:]+:.*?(?::\d+)+)\s*[,;|]', '${1}' || char(1))
      ELSE regexp_replace({features}, '[,;|]([^,;|:]+:)', char(1) || '${1}') END, char(1)) AS features
  FROM {products}
)
SELECT -c.row AS key, regexp_replace(n.value, '(:(select|radio|color))?(:\d+)?$', '') AS type, c."values" ->> n.key AS value,
  NULL AS language, 'option' AS role, n.key AS position
FROM choices c, json_each(c.names) n
UNION ALL
SELECT row, 'Brand', brand, NULL, 'fact', 100 FROM export WHERE brand REGEXP '\D'
UNION ALL
SELECT row, 'Condition', nullif(condition, 'new'), NULL, 'fact', 101 FROM export
UNION ALL
-- A feature is `Name:Value:Position:Customized`.
SELECT e.row, regexp_extract(f.value, '^[^:]+'), trim(regexp_extract(f.value, '^[^:]+:(.*?)(:\d*){0,2}$', 1)), NULL, 'fact', 200 + f.key
FROM export e, json_each(e.features) f
