-- The sections, families and products. The views that this reads are in feeds/views/, and start with products.sql.
SELECT 'category:' || key AS id, 'section' AS kind, coalesce('category:' || parent, {root}) AS parent, 100000000 + seq AS seq, sort,
  NULL AS "table"
FROM views.sections
UNION ALL
SELECT i.id, CASE WHEN i.is_family THEN 'family' ELSE 'product' END,
  coalesce(i.family, 'category:' || coalesce(s.key, (SELECT key FROM views.sections WHERE key = '~')), {root}), i.seq,
  CASE WHEN i.is_family THEN 'manual' END,
  -- The table types are in galley.toml.
  CASE{matrices}
    WHEN i.is_family THEN 'variants'
  END
FROM views.items i
LEFT JOIN views.sections s ON s.key = i.category
LEFT JOIN views.matrices m ON m.family = i.id
WHERE i.left_out ISNULL
