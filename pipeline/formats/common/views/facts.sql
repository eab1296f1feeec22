-- Decides where each fact prints. What all variants share goes to their family, and a variant keeps the rest.
WITH choices AS (
  SELECT family, max(variants) AS variants, group_concat(kind || '=' || value, '|' ORDER BY kind) AS choice
  FROM views.given
  WHERE role = 'option' AND language = '' AND family NOTNULL
  GROUP BY id
),
-- The variants of these families need no names, since their options tell them apart.
told_apart AS MATERIALIZED (
  SELECT family FROM choices GROUP BY family HAVING count(DISTINCT choice) = max(variants)
),
common_options AS MATERIALIZED (
  SELECT family, kind FROM views.given
  WHERE role = 'option' AND language = '' AND family NOTNULL
  GROUP BY family, kind
  HAVING count(*) = max(variants)
),
of_variants AS MATERIALIZED (
  SELECT v.*, f.value AS of_family, t.family NOTNULL AS is_told_apart,
    count(*) OVER (PARTITION BY v.family, v.kind, v.language, v.value) = v.variants AS is_shared,
    row_number() OVER (PARTITION BY v.family, v.kind, v.language ORDER BY v.seq) = 1 AS is_first
  FROM views.given v
  LEFT JOIN views.given f ON f.id = v.family AND f.kind = v.kind AND f.language = v.language
  LEFT JOIN told_apart t ON t.family = v.family
  WHERE v.family NOTNULL
)
SELECT g.id, NULL AS family, g.variants, g.type, g.language, g.role, g.position, g.value
FROM views.given g
LEFT JOIN common_options o ON o.family = g.id AND o.kind = g.kind
WHERE g.family ISNULL AND o.family ISNULL
UNION ALL
SELECT family, NULL, variants, type, language, role, position, value
FROM of_variants
WHERE role <> 'option' AND of_family ISNULL AND is_first AND (is_shared OR kind IN ('name', 'image'))
UNION ALL
SELECT id, family, variants, type, language, role, position, value
FROM of_variants
WHERE CASE
  WHEN role = 'option' THEN true
  WHEN kind = 'image' OR value = of_family THEN false
  WHEN kind = 'name' THEN NOT is_told_apart AND NOT is_shared
  -- A shop shows the family's own text. A measure that differs from the family's has to print.
  ELSE NOT is_shared OR (role = 'fact' AND of_family NOTNULL)
END
