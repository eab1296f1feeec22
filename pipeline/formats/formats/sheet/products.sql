-- The products and their families. Variants are the rows that name one parent, or that have one name in one section.
-- A name counts without the options at its end, so `Shirt, red` and `Shirt, blue` are one family.
WITH options AS MATERIALIZED (
  SELECT e.key, json_group_array(a.value ->> 1) AS list
  FROM views.entries e, json_each(e.attributes) a
  WHERE e.reason ISNULL AND e.home = e.key AND a.value ->> 2 = 'option' AND a.value ->> 1 NOTNULL
  GROUP BY e.key
),
more AS MATERIALIZED (SELECT home, group_concat(more, ' ' ORDER BY key) AS text FROM views.entries WHERE more NOTNULL GROUP BY home),
parents AS MATERIALIZED (SELECT DISTINCT parent FROM views.entries WHERE reason ISNULL AND parent IS NOT sku AND parent NOTNULL),
named AS MATERIALIZED (
  SELECT e.key, e.sku, e.name, e.category, e.reason,
    coalesce(e.parent, p.parent) AS parent,
    -- A parent's own row stands for the family, unless it can be ordered too.
    p.parent NOTNULL AND NOT e.prices REGEXP '"(sale_)?price":("[^"]*)?[1-9]' AS is_head,
    CASE WHEN o.list ISNULL THEN e.name ELSE without_endings(e.name, o.list) END AS stem
  FROM views.entries e
  LEFT JOIN options o ON o.key = e.key
  LEFT JOIN parents p ON p.parent = e.sku
  WHERE e.home = e.key AND (e.reason ISNULL OR p.parent NOTNULL)
),
members AS MATERIALIZED (
  SELECT *, coalesce('parent ' || parent, 'name ' || coalesce(category, '') || ' > ' || lower(nullif(stem, ''))) AS family FROM named
),
families AS MATERIALIZED (
  SELECT family, min(key) AS first_key, min(CASE WHEN is_head THEN key END) AS head, max(parent) AS parent,
    count(DISTINCT lower(stem)) FILTER (WHERE NOT is_head) <= 1 AS has_one_name,
    CASE WHEN count(DISTINCT lower(stem)) = 1 THEN max(nullif(stem, '')) ELSE common_words(name ORDER BY key) END AS name
  FROM members
  WHERE family NOTNULL
  GROUP BY family
  HAVING count(*) > 1
),
all_rows AS (
  SELECT -first_key AS key, first_key AS place, NULL AS row, coalesce(parent, name) AS handle, NULL AS parent, true AS is_family,
    NULL AS left_out, NULL AS sku, name, NULL AS summary, NULL AS description, NULL AS image, NULL AS category, NULL AS gtin,
    NULL AS status, NULL AS has_options
  FROM families
  WHERE head ISNULL
  UNION ALL
  SELECT e.key, e.key, CASE WHEN row_number() OVER (PARTITION BY e.sheet, e.row ORDER BY e.key) = 1 THEN e.row END,
    coalesce(e.sku, e.name, e.first_cell), CASE WHEN f.head IS NOT e.key THEN coalesce(f.head, -f.first_key) END, f.head IS e.key,
    coalesce(e.reason, CASE WHEN e.home <> e.key THEN 'add to another row' END),
    e.sku, e.name, e.summary, nullif(concat_ws(' ', e.description, t.text), ''), e.image, e.category, e.gtin,
    CASE WHEN is_on_sale('Status', e.status) ISNULL THEN e.status END, f.has_one_name
  FROM views.entries e
  LEFT JOIN more t ON t.home = e.key
  LEFT JOIN members m ON m.key = e.key
  LEFT JOIN families f ON f.family = m.family
)
SELECT * FROM all_rows ORDER BY place, key
