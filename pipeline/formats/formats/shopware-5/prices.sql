-- The prices of the customer group EK, which is the shop's ordinary one. A pseudo price is a former price.
WITH export AS (
  SELECT min(rowid) OVER (PARTITION BY {number}) AS key, decimal_round({price}, 2) AS price,
    decimal_round({former}, 2) AS former, {from} AS min_quantity
  FROM {products}
)
SELECT key, {currency} AS currency, CASE WHEN former - price > 0 AND price + 0 > 0 THEN former ELSE price END AS price,
  CASE WHEN former - price > 0 THEN price END AS sale_price, NULL AS sale_from, NULL AS sale_to, NULL AS per, min_quantity,
  NULL AS basis
FROM export
