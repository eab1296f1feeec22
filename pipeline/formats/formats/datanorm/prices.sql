-- An article's list price, or else its recommended price, or else its net price. Discounts do not print.
WITH ranked AS MATERIALIZED (
  SELECT *, rank() OVER (PARTITION BY number ORDER BY kind = 'list' DESC, kind = 'recommended' DESC) AS rank FROM datanorm.prices
),
units AS MATERIALIZED (
  SELECT number,
    CASE
      WHEN unit ISNULL OR upper(rtrim(unit, '.')) IN ('PCE', 'ST', 'STK', 'STCK', 'STÜ', 'STÜCK', 'STüCK', 'C62') THEN NULL
      ELSE coalesce('{"MTR": "m", "M": "m", "LFM": "m", "MTK": "m²", "M2": "m²", "QM": "m²", "MTQ": "m³", "M3": "m³", "KGM": "kg",
        "KG": "kg", "LTR": "l", "L": "l", "CMT": "cm", "MMT": "mm", "GRM": "g", "TNE": "t", "PR": "Paar", "SET": "Satz"}' ->> ('$."' || upper(replace(unit, '"', '')) || '"'), unit)
    END AS unit
  FROM datanorm.articles
)
SELECT p.number AS key, p.kind, p.currency, p.amount AS price, NULL AS sale_price, NULL AS sale_from, NULL AS sale_to,
  CASE WHEN u.unit NOTNULL THEN p.per || ' ' || u.unit WHEN p.per > 1 THEN p.per || ' St.' END AS per, p.min_quantity,
  nullif(nullif(p.kind, 'list'), 'net') AS basis
FROM ranked p
JOIN units u ON u.number = p.number
WHERE p.rank = 1
