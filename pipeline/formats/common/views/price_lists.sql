-- The price to pay is in no list. The list `regular` has the price before a reduction, which prints struck out.
-- It has only the reduced prices, and only for the days of their sale, so that no other correction looks like a sale.
-- A price of zero prints as on request.
WITH given AS MATERIALIZED (
  SELECT DISTINCT i.id AS sku, upper(p.currency) AS currency, p.per, p.min_quantity, p.basis, p.sale_from, p.sale_to,
    regexp_replace(CASE WHEN p.price REGEXP '[1-9１-９]' THEN p.price END, '^(\d+\.\d\d)0{2,}$', '${1}') AS price,
    regexp_replace(CASE WHEN p.sale_price REGEXP '[1-9１-９]' THEN p.sale_price END, '^(\d+\.\d\d)0{2,}$', '${1}') AS sale_price
  FROM views.prices p
  JOIN views.items i ON i.key = p.key
  WHERE i.left_out ISNULL AND NOT i.is_family
),
judged AS MATERIALIZED (
  SELECT *, CASE WHEN sale_price ISNULL THEN false WHEN price ISNULL THEN true ELSE sale_price - price < 0 END AS is_reduced,
    CASE WHEN sale_from REGEXP '^\d{4}-\d\d-\d\d$' THEN date(sale_from, '-1 day') END AS day_before,
    CASE WHEN sale_to REGEXP '^\d{4}-\d\d-\d\d$' THEN date(sale_to, '+1 day') END AS day_after
  FROM given
  WHERE coalesce(price, sale_price) NOTNULL
)
SELECT sku, currency, CASE WHEN is_reduced THEN sale_price ELSE price END AS amount, NULL AS list,
  CASE WHEN is_reduced THEN sale_from END AS valid_from, CASE WHEN is_reduced THEN sale_to END AS valid_to,
  per, min_quantity, basis
FROM judged
UNION ALL
-- Beyond a date that is written in another way, this price stays valid, and is the one to pay.
SELECT sku, currency, price, 'regular', CASE WHEN day_before NOTNULL THEN sale_from END,
  CASE WHEN day_after NOTNULL THEN sale_to END, per, min_quantity, basis
FROM judged WHERE is_reduced AND price NOTNULL
-- The ordinary price before and after a sale, so that a book without former prices has it too.
UNION ALL
SELECT sku, currency, price, NULL, NULL, day_before, per, min_quantity, basis
FROM judged WHERE is_reduced AND price NOTNULL AND day_before NOTNULL
UNION ALL
SELECT sku, currency, price, NULL, day_after, NULL, per, min_quantity, basis
FROM judged WHERE is_reduced AND price NOTNULL AND day_after NOTNULL
