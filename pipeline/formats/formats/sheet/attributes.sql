-- The attributes that rows.sql lists for each row. A packed cell such as `Width: 20 mm; Finish: matt` gives several.
WITH listed AS MATERIALIZED (
  SELECT e.home AS key, a.key * 1000 AS position, a.value ->> 0 AS type, a.value ->> 1 AS value,
    coalesce(a.value ->> 2, 'fact') AS role, a.value ->> 3 AS detail
  FROM views.entries e, json_each(e.attributes) a
  WHERE e.reason ISNULL AND a.value ->> 1 NOT IN ('', '-', '--', '–', '—', 'n/a', 'N/A', 'NULL')
),
pieces AS MATERIALIZED (
  SELECT l.key, l.position + p.key AS position, l.type, p.value AS piece,
    trim(regexp_extract(p.value, '^(\pL[^:=]{0,39})[:=]\s*[^/\s]', 1)) AS label
  FROM listed l, json_each(split(l.value, l.detail)) p
  WHERE l.role = 'packed'
),
unpacked AS MATERIALIZED (
  SELECT key, position, type, value, role, detail AS language FROM listed WHERE role NOT IN ('packed', 'json')
  UNION ALL
  SELECT key, position, coalesce(label, type), CASE WHEN label ISNULL THEN piece ELSE regexp_replace(piece, '^[^:=]*[:=]\s*', '') END, 'fact', NULL
  FROM pieces
  UNION ALL
  SELECT l.key, l.position, p.key, concat(p.value), 'fact', NULL FROM listed l, json_each(l.value) p WHERE l.role = 'json'
)
SELECT a.key, a.type, a.value, a.language, min(a.position) AS position,
  -- An option takes the place of the variants' names, so it is one only if the names say nothing else.
  CASE WHEN a.role = 'option' AND p.has_options IS NOT true THEN 'fact' ELSE a.role END AS role
FROM unpacked a
JOIN views.products p ON p.key = a.key
GROUP BY a.key, a.type, a.value, a.language
