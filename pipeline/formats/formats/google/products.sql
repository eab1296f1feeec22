-- A feed has an entry for each thing that can be ordered. Entries with one item_group_id are variants of each other.
WITH export AS MATERIALIZED (
  SELECT +rowid AS row, {id:first} AS id, html_unescape({title:first}) AS title, {description:first} AS description,
    {group} AS item_group, {group_title} AS group_title, {image:first} AS image, {gtin:first} AS gtin,
    html_unescape({type:first}) AS type, html_unescape({taxonomy:first}) AS taxonomy
  FROM {products}
),
entries AS MATERIALIZED (
  SELECT *, min(row) OVER (PARTITION BY id) AS first_row,
    -- A category of Google's may be a bare number, which is no name.
    nullif(regexp_replace(regexp_replace(
      coalesce(regexp_replace(type, '^([^,]*>[^,]*),[^,]*>.*', '${1}'), regexp_replace(regexp_replace(taxonomy, '^\d+( - |$)', ''), '>.*>', '>')),
      '\s*>\s*', ' > '), '(?i)^(home|startseite|accueil|inicio)( > |$)', ''), '') AS category
  FROM export
),
families AS MATERIALIZED (
  SELECT item_group, min(row) AS row, coalesce(max(group_title), common_words(title ORDER BY row)) AS name
  FROM entries
  WHERE item_group NOTNULL AND row = first_row
  GROUP BY item_group
  HAVING count(*) > 1
)
SELECT -row AS key, NULL AS row, item_group AS handle, NULL AS parent, true AS is_family, NULL AS left_out, NULL AS sku,
  name, NULL AS summary, NULL AS description, NULL AS image, NULL AS category, NULL AS gtin
FROM families
UNION ALL
SELECT e.row, e.row, e.id, -f.row, false,
  CASE WHEN e.id NOTNULL AND e.row <> e.first_row THEN 'only add a price' END,
  e.id, e.title, NULL, e.description, e.image, e.category, e.gtin
FROM entries e
LEFT JOIN families f ON f.item_group = e.item_group
