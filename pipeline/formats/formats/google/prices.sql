-- A price has its currency beside it, as in `15.00 USD`. The days of a sale are two moments with a slash between them.
WITH export AS MATERIALIZED (
  SELECT CASE WHEN {id} ISNULL THEN rowid ELSE min(rowid) OVER (PARTITION BY {id:first}) END AS key,
    {price:first} AS price, {price_currency} AS code, {sale_price:first} AS sale_price, {sale_dates:first} AS dates
  FROM {products}
)
SELECT key,
  coalesce(regexp_extract(upper(price), '[A-Z]{3}'), code,
    CASE WHEN instr(price, '€') THEN 'EUR' WHEN instr(price, '£') THEN 'GBP' ELSE {currency} END) AS currency,
  regexp_extract(price, '-?[.,]?\d([\d.,''\s]*\d)?') AS price,
  CASE WHEN coalesce(regexp_extract(upper(sale_price), '[A-Z]{3}') = regexp_extract(upper(price), '[A-Z]{3}'), true)
    THEN regexp_extract(sale_price, '-?[.,]?\d([\d.,''\s]*\d)?') END AS sale_price,
  regexp_extract(dates, '^\d{4}-\d\d-\d\d') AS sale_from, regexp_extract(dates, '/\s*(\d{4}-\d\d-\d\d)', 1) AS sale_to,
  NULL AS per, NULL AS min_quantity, NULL AS basis
FROM export
