-- The texts that are filed under zh-cht are in simplified characters.
SELECT 'model-' || l.ProductModelID AS item, 'description' AS type,
  replace(l.CultureID, 'zh-cht', 'zh') AS language, d.Description AS value
FROM aw.ProductModelProductDescriptionCulture l
JOIN aw.ProductDescription d ON d.ProductDescriptionID = l.ProductDescriptionID
WHERE l.ProductModelID IN (SELECT ProductModelID FROM aw.Product)
