-- The statuses that Galley does not know. `on_sale` and `not_on_sale` in galley.toml say what they mean.
SELECT i.id, p.status
FROM views.products p
JOIN views.items i ON i.key = p.key
WHERE i.left_out ISNULL AND p.status NOTNULL
