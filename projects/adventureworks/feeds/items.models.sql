-- A model is a family. One that is sold in several versions shows them as a table.
SELECT 'model-' || m.ProductModelID AS id, 'family' AS kind, 'subcategory-' || min(p.ProductSubcategoryID) AS parent,
  row_number() OVER (ORDER BY m.Name) AS seq, 'manual' AS sort, m.Name AS name,
  CASE
    WHEN sum(p.SellEndDate IS NULL) < 2 THEN NULL
    WHEN min(p.Size IN ('S', 'M', 'L', 'XL')) THEN 'clothing'
    ELSE 'variants'
  END AS "table"
FROM aw.ProductModel m
JOIN aw.Product p ON p.ProductModelID = m.ProductModelID
GROUP BY m.ProductModelID
