-- The articles, in the groups that the file DATANORM.WRG names.
SELECT a.number AS key, a.rowid AS row, a.number AS handle, NULL AS parent, false AS is_family,
  CASE WHEN a.is_deleted THEN 'are deleted' END AS left_out, a.number AS sku, concat_ws(' ', a.name, a.name2) AS name,
  NULL AS summary,
  -- A long text often only repeats the short one.
  CASE WHEN replace(replace(a.description, char(10), ''), ' ', '') <> replace(concat(a.name, a.name2), ' ', '')
    THEN a.description END AS description,
  NULL AS image, nullif(concat_ws(' > ', m.name, s.name), '') AS category, NULL AS gtin
FROM datanorm.articles a
LEFT JOIN datanorm.groups m ON m.main_group = a.main_group AND m.subgroup ISNULL
LEFT JOIN datanorm.groups s ON s.main_group = a.main_group AND s.subgroup = a.subgroup
ORDER BY a.rowid
