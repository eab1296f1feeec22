-- The options, the vendor and the metafields. The first row of a handle names the options for all its rows.
WITH export AS MATERIALIZED (
  SELECT +rowid AS row, lower({handle}) AS handle, {vendor} AS vendor,
    {option1_name} AS name1, {option1} AS value1, {option2_name} AS name2, {option2} AS value2,
    {option3_name} AS name3, {option3} AS value3
  FROM {products}
),
handles AS MATERIALIZED (
  SELECT handle, max(vendor) AS vendor, max(name1) AS name1, max(name2) AS name2, max(name3) AS name3
  FROM export
  GROUP BY handle
),
titles AS MATERIALIZED (SELECT DISTINCT title FROM {products:cells}),
metafields AS MATERIALIZED (
  SELECT title FROM titles
  WHERE title REGEXP '\((product|variant)\.metafields\.|(?i)warning|hazard|safety'
    -- These hold the settings of apps.
    AND NOT title REGEXP '(?i)metafields\.(shopify--|mm-google|mc-facebook|reviews|judgeme|loox|spr\.|seo|global\.)'
    -- A field's key may be private although its label is not.
    AND (title REGEXP '(?i)warning|hazard|safety'
      OR NOT title REGEXP '(?i)metafields\.(.*[._-])?(supplier|vendor|factory|cost|margin|markup|commission|wholesale|private)[._)-]')
),
owners AS MATERIALIZED (SELECT row, key, coalesce(parent, key) AS product FROM views.products WHERE row NOTNULL)
SELECT e.row AS key, coalesce(h.name1, 'Option') AS type, nullif(e.value1, 'Default Title') AS value, NULL AS language,
  'option' AS role, 1 AS position
FROM export e JOIN handles h ON h.handle = e.handle
UNION ALL
SELECT e.row, coalesce(h.name2, 'Option 2'), e.value2, NULL, 'option', 2 FROM export e JOIN handles h ON h.handle = e.handle
UNION ALL
SELECT e.row, coalesce(h.name3, 'Option 3'), e.value3, NULL, 'option', 3 FROM export e JOIN handles h ON h.handle = e.handle
UNION ALL
SELECT e.row, 'Brand', h.vendor, NULL, 'fact', 4 FROM export e JOIN handles h ON h.handle = e.handle
UNION ALL
SELECT DISTINCT CASE WHEN c.title LIKE '%(variant.metafields.%' THEN o.key ELSE o.product END,
  regexp_replace(c.title, '\s*\((product|variant)\.metafields\..*', ''), c.value, NULL, 'fact', 4 + c.position
FROM {products:cells} c
JOIN owners o ON o.row = c.row
-- A value may also be a reference to another record, or JSON.
WHERE c.title IN (SELECT title FROM metafields) AND NOT c.value REGEXP '^(gid://|https?://|[\[{])'
