-- The names of categories, attributes and options, from columns such as `label-de_DE`.
-- Each also has a row without a language, for the editions in which it has no name.
WITH codes AS MATERIALIZED (
  SELECT 'category' AS what, {categories:row} AS row, '' AS attribute, {categories.code} AS code FROM {categories:table}
  UNION ALL SELECT 'attribute', {attributes:row}, '', {attributes.code} FROM {attributes}
  UNION ALL SELECT 'option', {options:row}, {options.attribute}, {options.code} FROM {options:table}
),
cells AS MATERIALIZED (
  SELECT 'category' AS what, row, title, value FROM {categories:cells} WHERE title LIKE 'label-%'
  UNION ALL SELECT 'attribute', row, title, value FROM {attributes:cells} WHERE title LIKE 'label-%'
  UNION ALL SELECT 'option', row, title, value FROM {options:cells} WHERE title LIKE 'label-%'
),
labels AS MATERIALIZED (
  SELECT k.what, k.attribute, k.code, regexp_extract(c.title, '-([a-z]+)', 1) AS language, c.value AS label, min(c.title)
  FROM codes k
  LEFT JOIN cells c ON c.what = k.what AND c.row = k.row
  GROUP BY 1, 2, 3, 4
)
SELECT what, attribute, code, language, label FROM labels WHERE label NOTNULL
UNION ALL
SELECT what, attribute, code, '', coalesce(max(label) FILTER (WHERE language = 'en'), min(label), replace(code, '_', ' '))
FROM labels
GROUP BY 1, 2, 3
