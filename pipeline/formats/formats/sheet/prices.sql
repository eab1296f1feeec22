-- The prices that rows.sql lists for each row. An amount may say what it is for, as `2.40/m` does.
WITH listed AS MATERIALIZED (
  SELECT e.home AS key, p.value ->> 'currency' AS currency, p.value ->> 'price' AS price, p.value ->> 'sale_price' AS sale_price,
    p.value ->> 'per' AS per, p.value ->> 'min_quantity' AS min_quantity, p.value ->> 'valid_from' AS valid_from, p.value ->> 'valid_to' AS valid_to
  FROM views.entries e, json_each(e.prices) p
  WHERE e.reason ISNULL
)
SELECT key, currency,
  regexp_replace(price, {after_amount}, '') AS price, regexp_replace(sale_price, {after_amount}, '') AS sale_price,
  valid_from AS sale_from, valid_to AS sale_to, coalesce(regexp_extract(coalesce(price, sale_price), {after_amount}, 1), nullif(per, '0')) AS per,
  -- A quantity may be a range, as in `10-49`.
  regexp_replace(min_quantity, '^(\d[\d.,]*) ?[-–] ?\d.*', '${1}') AS min_quantity, NULL AS basis
FROM listed
WHERE concat(price, sale_price) REGEXP '[1-9１-９]'
