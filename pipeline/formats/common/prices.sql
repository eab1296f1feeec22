-- The prices. feeds/views/price_lists.sql makes them of feeds/views/prices.sql.
SELECT * FROM views.price_lists
