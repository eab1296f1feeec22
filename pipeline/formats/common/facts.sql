-- The names, texts, pictures and attributes. To leave out an attribute, give it `print = false` in galley.toml.
SELECT id AS item, type, nullif(language, '') AS language, 1 AS seq,
  CASE
    WHEN type IN ('name', 'image') OR NOT (instr(value, '<') OR instr(value, '&')) THEN value
    WHEN value REGEXP '(?i)</[a-z][a-z0-9]*>|<(br|p|li|img|hr)\b[^<>]*>|&(#\d+|[a-z]+\d*);' THEN '<html>' || value
    ELSE value
  END AS value
FROM views.facts
UNION ALL
SELECT id, 'name', NULL, 1, substr(id, length('family:') + 1) FROM views.items
WHERE is_family AND left_out ISNULL AND id NOT IN (SELECT id FROM views.facts WHERE type = 'name')
UNION ALL
SELECT 'category:' || key, 'name', language, 1, name FROM views.categories WHERE key IN (SELECT key FROM views.sections)
UNION ALL
SELECT 'category:~', 'name', nullif(key, 'en'), 1, value
FROM json_each('{"en": "More products", "de": "Weitere Produkte", "fr": "Autres produits", "es": "Otros productos",
  "it": "Altri prodotti", "nl": "Overige producten", "pt": "Outros produtos", "pl": "Inne produkty"}')
WHERE '~' IN (SELECT key FROM views.sections)
  AND (key IN ('en', substr({language}, 1, 2)) OR key IN (SELECT language FROM views.facts))
