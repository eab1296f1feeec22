-- The families whose variants print as a matrix, each with the option that runs across it.
-- That needs a few short values, and variants that differ in their options alone. Their SKUs have to spell out those
-- values, unless they have none. Variants with one option and several prices are plainer as rows.
WITH options AS (
  SELECT family, type, count(DISTINCT value) AS width, length(group_concat(DISTINCT value)) AS letters,
    sum(instr(lower(id), lower(value)) > 0 AND id NOT LIKE '~%') = max(variants) AS is_spelled,
    min(id LIKE '~%') AND count(*) OVER (PARTITION BY family) > 1 AS is_unnumbered,
    count(*) OVER (PARTITION BY family) AS options
  FROM views.facts
  WHERE role = 'option' AND language = '' AND family NOTNULL
  GROUP BY family, type
),
ranked AS (
  SELECT *, row_number() OVER (PARTITION BY family ORDER BY letters / width, type) AS rank
  FROM options
  WHERE (is_spelled OR is_unnumbered) AND width BETWEEN 2 AND 8 AND letters <= 28
    AND (options > 1 OR family NOT IN (
      SELECT i.family FROM views.items i JOIN views.prices p ON p.key = i.key
      WHERE i.family NOTNULL AND i.left_out ISNULL
      GROUP BY i.family, p.currency, p.min_quantity
      HAVING count(DISTINCT concat(p.price, '/', p.sale_price)) > 1
    ))
)
SELECT family, type AS across
FROM ranked
WHERE rank = 1
  AND family NOT IN (SELECT family FROM views.facts WHERE family NOTNULL AND (role = 'fact' OR type = 'name'))
