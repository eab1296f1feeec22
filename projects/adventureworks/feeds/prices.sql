-- List prices are in dollars, with four decimals. Each currency takes its latest rate, and is rounded to cents.
WITH rates AS (
  SELECT ToCurrencyCode AS currency, EndOfDayRate AS rate,
    row_number() OVER (PARTITION BY ToCurrencyCode ORDER BY CurrencyRateDate DESC) AS age
  FROM aw.CurrencyRate
  WHERE FromCurrencyCode = 'USD' AND ToCurrencyCode IN ('USD', 'EUR', 'CNY')
)
SELECT p.ProductNumber AS sku, currency, decimal_round(decimal_mul(p.ListPrice, rate), 2) AS amount
FROM aw.Product p, rates
WHERE age = 1 AND p.ProductModelID IS NOT NULL AND p.ListPrice > 0
