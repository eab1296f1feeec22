-- All that the export says of each item that prints, with one row for each type and language.
WITH said AS (
  SELECT key, 'name' AS type, name AS value, NULL AS language, 'text' AS role, 0 AS position FROM views.products
  UNION ALL SELECT key, 'summary', nullif(summary, coalesce(description, '')), NULL, 'text', 0 FROM views.products
  UNION ALL SELECT key, 'description', description, NULL, 'text', 0 FROM views.products
  -- Of a path on somebody's computer, only the file's name means something here.
  UNION ALL SELECT key, 'image', regexp_replace(replace(image, '\', '/'), '^([A-Za-z]:|file:|\.\.)/(.*/)?|^\.?/\b', ''), NULL, 'text', 0
  FROM views.products
  UNION ALL SELECT key, 'gtin', gtin, NULL, 'text', 0 FROM views.products
  UNION ALL
  -- A number that is not the product's id would not print otherwise.
  SELECT key, 'SKU', sku, NULL, 'fact', -1 FROM views.items WHERE NOT is_family AND id <> sku
  UNION ALL
  SELECT key, 'SKU', sku, NULL, 'fact', -1 FROM views.items
  WHERE id IN (SELECT family FROM views.items WHERE sku ISNULL AND left_out ISNULL)
  UNION ALL
  -- A shop's own label must not be taken for one of Galley's facts, or for a part, a number or a language.
  SELECT key,
    CASE
      WHEN role = 'text' THEN type
      WHEN lower(type) IN ('name', 'description', 'summary', 'image', 'badge', 'gtin') OR NOT type REGEXP '[\pL\pN]'
        THEN type || ' (option)'
      ELSE trim(regexp_replace(regexp_replace(type, '[#@]', ' '), '\.(\pL)', '. ${1}'), ' :')
    END,
    value, language, role, position
  FROM views.attributes
)
SELECT i.id, i.family, i.is_family, i.variants, i.seq, min(s.type) AS type, lower(s.type) AS kind,
  coalesce(s.language, '') AS language, max(s.role) AS role, min(s.position) AS position,
  group_concat(s.value, ', ' ORDER BY s.position) AS value
FROM said s
JOIN views.items i ON i.key = s.key
WHERE i.left_out ISNULL AND s.value <> '' AND s.type NOTNULL
GROUP BY i.seq, lower(s.type), coalesce(s.language, '')
