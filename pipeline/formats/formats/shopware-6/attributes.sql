-- The export of products has the ids of options and properties, and the export of properties has their names.
WITH export AS MATERIALIZED (
  SELECT +rowid AS row, {options} AS options, {properties} AS properties, {manufacturer} AS manufacturer FROM {products}
),
names AS MATERIALIZED (
  SELECT {options.id} AS id, {options.name} AS name, {options.group} AS label, {options:row} AS position FROM {options:table}
),
ids AS MATERIALIZED (
  SELECT e.row, o.value AS id, 'option' AS role FROM export e, json_each(split(e.options, '|')) o
  UNION ALL
  SELECT e.row, o.value, 'fact' FROM export e, json_each(split(e.properties, '|')) o WHERE e.options ISNULL
)
SELECT i.row AS key, n.label AS type, n.name AS value, NULL AS language, i.role, n.position
FROM ids i
JOIN names n ON n.id = i.id
UNION ALL
SELECT row, 'Brand', manufacturer, NULL, 'fact', 0 FROM export
