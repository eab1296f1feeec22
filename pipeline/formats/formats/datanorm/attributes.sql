-- The further details of an article.
SELECT number AS key, 'Hersteller-Nr.' AS type, manufacturer_number AS value, NULL AS language, 'fact' AS role, 1 AS position
FROM datanorm.articles
UNION ALL
SELECT number, 'EAN', gtin, NULL, 'fact', 2 FROM datanorm.articles WHERE gtin REGEXP '[1-9]'
UNION ALL
SELECT number, 'Verpackungsmenge', ltrim(pack_quantity, '0'), NULL, 'fact', 3 FROM datanorm.articles WHERE ltrim(pack_quantity, '0') <> '1'
