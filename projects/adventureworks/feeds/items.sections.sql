-- The catalog, its four categories and their subcategories.
WITH translations (name, fr, zh, ar, he, th) AS (VALUES
  ('Bikes', 'Vélos', '自行车', 'الدراجات', 'אופניים', 'จักรยาน'),
  ('Components', 'Composants', '零部件', 'المكونات', 'רכיבים', 'ชิ้นส่วน'),
  ('Clothing', 'Vêtements', '服装', 'الملابس', 'ביגוד', 'เสื้อผ้า'),
  ('Accessories', 'Accessoires', '配件', 'الملحقات', 'אביזרים', 'อุปกรณ์เสริม')
)
SELECT 'category-' || c.ProductCategoryID AS id, 'section' AS kind, 'catalog' AS parent, c.ProductCategoryID AS seq,
  'manual' AS sort, c.Name AS name, fr AS "name@fr", zh AS "name@zh", ar AS "name@ar", he AS "name@he", th AS "name@th"
FROM aw.ProductCategory c
LEFT JOIN translations t ON t.name = c.Name
UNION ALL
SELECT 'subcategory-' || ProductSubcategoryID, 'section', 'category-' || ProductCategoryID, ProductSubcategoryID,
  'manual', Name, NULL, NULL, NULL, NULL, NULL
FROM aw.ProductSubcategory
UNION ALL
SELECT 'catalog', 'section', NULL, NULL, 'manual', 'Adventure Works Cycles', NULL, NULL, NULL, NULL, NULL
