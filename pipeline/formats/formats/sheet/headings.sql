-- The path of each heading, such as `Tools > Saws`. Where rows.sql gives no level, the headings that stand directly
-- above one another tell it: the last of them has the deepest level.
WITH runs AS MATERIALIZED (
  SELECT key, sheet, level, replace(regexp_replace(regexp_replace(text, '^[\s=#>•*–—-]+|[\s=*:–—-]+$|(?i)\s*\((cont|fortsetzung|suite)[^)]*\)$', ''), '\s+', ' '), ' > ', ' › ') AS text,
    row_number() OVER (PARTITION BY sheet, product_above ORDER BY key DESC) AS from_last
  FROM views.lines
  WHERE kind = 'heading' AND coalesce(level, 1) > 0
),
leveled AS MATERIALIZED (
  SELECT key, sheet, printf('%09d', key) || text AS keyed,
    min(4, coalesce(level, max(from_last) OVER (PARTITION BY sheet) - from_last + 1)) AS level
  FROM runs
),
-- Each text starts with its key, so the greatest is the latest.
latest AS MATERIALIZED (
  SELECT key,
    coalesce(max(CASE WHEN level = 1 THEN keyed END) OVER before, '') AS a,
    coalesce(max(CASE WHEN level = 2 THEN keyed END) OVER before, '') AS b,
    coalesce(max(CASE WHEN level = 3 THEN keyed END) OVER before, '') AS c,
    coalesce(max(CASE WHEN level = 4 THEN keyed END) OVER before, '') AS d
  FROM leveled
  WINDOW before AS (PARTITION BY sheet ORDER BY key)
)
SELECT key,
  concat_ws(' > ', nullif(substr(a, 10), ''), CASE WHEN b > a THEN substr(b, 10) END,
    CASE WHEN c > max(a, b) THEN substr(c, 10) END, CASE WHEN d > max(a, b, c) THEN substr(d, 10) END) AS path
FROM latest
