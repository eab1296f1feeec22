-- The price of each row of products.sql.
SELECT key, currency, price, sale_price, sale_from, sale_to, NULL AS per, NULL AS min_quantity, NULL AS basis
FROM views.products
