-- The prices with tax, or else those without. A column such as `price_gross_eur` names its currency.
WITH named AS MATERIALIZED (
  SELECT row, upper(regexp_extract(title, '(?i)[._]([a-z]{3})(?:[._]gross)?$', 1)) AS currency, value AS price
  FROM {products:cells}
  WHERE title REGEXP '(?i)^price(_gross_[a-z]{3}|\.[a-z]{3}\.gross)$'
),
export AS MATERIALIZED (
  SELECT +rowid AS row, coalesce({gross}, {net}) AS price, CASE WHEN {gross} NOTNULL THEN 'gross' END AS basis,
    CASE WHEN {gross} NOTNULL THEN {list_gross} ELSE {list_net} END AS former
  FROM {products}
),
own AS MATERIALIZED (
  SELECT e.row, coalesce(n.currency, {currency}) AS currency, coalesce(n.price, e.price) AS price,
    CASE WHEN n.price ISNULL THEN e.basis ELSE 'gross' END AS basis,
    CASE WHEN coalesce(n.price, e.price) = e.price AND e.former - e.price > 0 THEN e.former END AS former
  FROM export e
  LEFT JOIN named n ON n.row = e.row
  WHERE coalesce(n.price, e.price) NOTNULL
),
owners AS MATERIALIZED (
  SELECT key, CASE WHEN key IN (SELECT row FROM own) THEN key ELSE parent END AS owner FROM views.products
)
SELECT p.key, o.currency, decimal_round(coalesce(o.former, o.price), 2) AS price,
  CASE WHEN o.former NOTNULL THEN decimal_round(o.price, 2) END AS sale_price,
  NULL AS sale_from, NULL AS sale_to, NULL AS per, NULL AS min_quantity, o.basis
FROM owners p
JOIN own o ON o.row = p.owner
