-- A variant's values are written `Colour: White`. A template lists the values that it comes in.
WITH options AS MATERIALIZED (
  SELECT r.record, 100 * (r.row - r.record) + o.key AS position, o.value AS pair
  FROM views.records r, json_each(split(regexp_replace(r.options, ',([^,:]+:)', char(1) || '${1}'), char(1))) o
),
lines AS MATERIALIZED (
  SELECT *, max(CASE WHEN line_name NOTNULL THEN row END) OVER (PARTITION BY record ORDER BY row) AS name_row FROM views.records
)
SELECT record AS key, coalesce(regexp_extract(pair, '^([^:]+):', 1), 'Option') AS type,
  trim(regexp_replace(pair, '^[^:]+:', '')) AS value, NULL AS language, 'option' AS role, position
FROM options
UNION ALL
SELECT l.record, n.line_name, regexp_replace(replace(l.line_values, n.line_name || ': ', ''), ',(\D)', ', ${1}'), NULL, 'fact', l.row - l.record
FROM lines l
JOIN lines n ON n.row = l.name_row
UNION ALL
-- Any other column prints, unless it is about stock, purchasing, accounts or Odoo itself.
SELECT row, regexp_replace(title, '^x_(studio_)?', ''), value, NULL, 'fact', 1000 + position
FROM {products:cells}
WHERE title NOT IN (coalesce({name:title}, ''), coalesce({reference:title}, ''), coalesce({category:title}, ''), coalesce({gtin:title}, ''))
  AND NOT title REGEXP '(?ix) (^|[_/\s])ids?($|/)|pri[cx]|preis|precio|cost|kosten|coût|qty|quantit|menge|cantidad|stock|bestand|forecast|available
    |ta(x|xes)\b|steuer|account|route|vendor|seller|purchase|invoic|polic|track|responsib|verantwort|activit|aktivit|favo|priority|type$|typ$|^tipo
    |categor|description|image|display|currency|attribute|values$|template|sequence|publish|^active$|_ok$|^can\sbe|^sales$|create|write|updated|company
    |^(weight|volume)$|notes?$|tags?$|pos\b|point\sof'
  AND lower(value) NOT IN ('false', '0', '0.0', '0.00', 'units', 'unit(s)')
