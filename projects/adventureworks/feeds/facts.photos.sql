-- One photograph for each model. The file has them in hexadecimal, and the first only says "no image available".
WITH chosen AS (
  SELECT p.ProductModelID, min(l.ProductPhotoID) AS ProductPhotoID
  FROM aw.Product p
  JOIN aw.ProductProductPhoto l ON l.ProductID = p.ProductID
  WHERE p.ProductModelID IS NOT NULL AND p.SellEndDate IS NULL AND l.ProductPhotoID <> 1
  GROUP BY p.ProductModelID
)
SELECT 'model-' || chosen.ProductModelID AS item, 'image' AS type, 'data' AS part, unhex(photo.LargePhoto) AS value
FROM chosen
JOIN aw.ProductPhoto photo ON photo.ProductPhotoID = chosen.ProductPhotoID
