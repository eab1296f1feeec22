-- Each row of rows.sql with its section, its family and its `home`, which is the first row of the same product.
WITH more AS MATERIALIZED (
  SELECT product_above AS key, group_concat(text, ' ' ORDER BY key) AS text FROM views.lines WHERE kind = 'more' GROUP BY 1
),
-- Each carried text starts with its key, so the greatest is the latest.
carried AS MATERIALIZED (
  SELECT l.key, l.kind, l.text AS first_cell, r.*,
    max(CASE WHEN l.kind = 'heading' AND coalesce(l.level, 1) > 0 THEN l.key END) OVER before AS heading,
    substr(max(CASE WHEN l.kind = 'product' AND NOT r.name REGEXP {ditto} THEN printf('%09d', l.key) || r.name END) OVER before, 10) AS name_above,
    substr(max(CASE WHEN l.kind = 'product' AND coalesce(r.sku, r.name) NOTNULL THEN printf('%09d', l.key) || coalesce(r.sku, '') END) OVER before, 10) AS sku_above
  FROM views.rows r
  JOIN views.lines l ON l.key = +r.rowid
  WINDOW before AS (PARTITION BY r.sheet ORDER BY l.key)
),
typed AS (
  SELECT c.key, c.kind, c.sheet, c.row, c.first_cell, c.left_out, c.status, c.summary, c.image, c.gtin, c.parent, c.terms, c.prices, c.attributes,
    CASE WHEN c.kind = 'product' THEN
      CASE WHEN coalesce(c.sku, c.name) ISNULL AND c.terms NOTNULL THEN nullif(c.sku_above, '') ELSE c.sku END
    END AS sku,
    CASE WHEN c.kind = 'product' THEN regexp_replace(
      CASE
        WHEN c.name REGEXP {ditto} THEN c.name_above
        WHEN c.name ISNULL AND (c.shares_name OR (c.sku ISNULL AND c.terms NOTNULL)) THEN c.name_above
        ELSE c.name
      END, '\s+', ' ')
    END AS name,
    c.description, m.text AS more,
    nullif(concat_ws(' > ', c.chapter, nullif(h.path, ''),
      nullif(trim(regexp_replace(regexp_replace(c.category, '(\s*>\s*)+', ' > '), '\s+', ' '), ' >'), '')), '') AS typed_category
  FROM carried c
  LEFT JOIN views.headings h ON h.key = c.heading
  LEFT JOIN more m ON m.key = c.key
),
-- Categories that differ only in case are one, spelled as it is first.
filled AS MATERIALIZED (
  SELECT *, first_value(typed_category) OVER (PARTITION BY lower(typed_category) ORDER BY key) AS category FROM typed
),
-- Rows with one SKU are one product if their `terms` differ, as quantities and currencies do.
compared AS MATERIALIZED (
  SELECT *,
    CASE WHEN sku ISNULL OR (name NOTNULL AND terms IS NOT 'sheet ' || sheet) THEN name
      ELSE first_value(name) OVER (PARTITION BY sku ORDER BY name ISNULL, key) END AS own_name,
    kind = 'product' AND row_number() OVER (PARTITION BY kind, sku, name, left_out, prices, attributes,
      CASE WHEN sku ISNULL THEN json_array(category, summary, description) END ORDER BY key) > 1 AS is_repeat
  FROM filled
),
counted AS MATERIALIZED (
  SELECT *,
    CASE
      WHEN kind = 'titles' THEN left_out
      WHEN kind = 'total' THEN 'are totals'
      WHEN kind = 'form' THEN 'belong to an order form'
      WHEN kind = 'heading' THEN 'are headings'
      WHEN kind IN ('note', 'more') THEN 'are notes'
      WHEN coalesce(sku, name, parent) ISNULL THEN 'have neither a number nor a name'
      WHEN is_repeat THEN 'repeat another row'
      ELSE left_out
    END AS reason,
    row_number() OVER (PARTITION BY sku, own_name, terms, is_repeat, left_out ORDER BY key) AS occurrence
  FROM compared
)
SELECT key, kind, sheet, row, first_cell, reason, status, sku, name, summary, description, more, image, gtin, category, parent, prices, attributes,
  CASE WHEN reason NOTNULL OR (sku ISNULL AND terms ISNULL) THEN key
    ELSE min(key) OVER (PARTITION BY sku, own_name, occurrence, reason, CASE WHEN sku ISNULL THEN category END) END AS home
FROM counted
ORDER BY key
