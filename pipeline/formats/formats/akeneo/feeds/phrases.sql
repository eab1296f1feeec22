-- The labels of the attributes, in each language.
SELECT 'label.' || lower(code) AS key, nullif(language, '') AS language, label AS text
FROM views.labels
WHERE what = 'attribute' AND code IN (SELECT type FROM views.facts WHERE role <> 'text')
