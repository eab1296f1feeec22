-- The attribute `price`, or else the first whose code speaks of a selling price. A variant without one has its family's.
WITH amounts AS MATERIALIZED (SELECT key, code, part AS currency, value FROM views."values" WHERE part NOT IN ('', 'unit')),
own AS MATERIALIZED (
  SELECT key, currency, min(value) AS value FROM amounts
  WHERE code = (
    SELECT code FROM amounts
    WHERE code REGEXP '(?i)pri[cxj]|preis|precio|prezzo|msrp' AND NOT code REGEXP '(?i)cost|purchas|buy|achat|einkauf|ek_|supplier|wholesale|special'
    ORDER BY code <> 'price', code
    LIMIT 1
  )
  GROUP BY key, currency
),
both AS (
  SELECT key, currency, value, 1 AS rank FROM own
  UNION ALL
  SELECT p.key, o.currency, o.value, 2 FROM views.products p JOIN own o ON o.key = p.parent
),
nearest AS (SELECT key, currency, value, min(rank) FROM both GROUP BY key, currency)
SELECT key, currency, value AS price, NULL AS sale_price, NULL AS sale_from, NULL AS sale_to, NULL AS per,
  NULL AS min_quantity, NULL AS basis
FROM nearest
