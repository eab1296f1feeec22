-- Each colour and size of a model. It needs a name of its own only where neither tells it from the others.
SELECT ProductNumber AS id, 'model-' || ProductModelID AS parent,
  row_number() OVER (ORDER BY Color, ProductNumber) AS seq,
  CASE WHEN SellEndDate IS NOT NULL THEN 'discontinued' END AS status,
  CASE WHEN count(*) OVER (PARTITION BY ProductModelID, Color, Size) > 1 THEN Name END AS name,
  Color AS color,
  Size AS size, lower(SizeUnitMeasureCode) AS "size.unit",
  CAST(Weight AS REAL) AS weight, lower(WeightUnitMeasureCode) AS "weight.unit"
FROM aw.Product
WHERE ProductModelID IS NOT NULL
