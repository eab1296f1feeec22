-- The lines of text between and under the products. Each prints at the start of its section, or at the end of the book.
SELECT 'note:' || min(e.key) AS id, 'text' AS kind, e.first_cell AS text,
  CASE WHEN l.is_at_end THEN {root} ELSE coalesce('category:' || s.key, {root}) END AS parent,
  CASE WHEN l.is_at_end THEN 1100000000 + min(e.key) ELSE min(e.key) - 100000000 END AS seq
FROM views.entries e
JOIN views.lines l ON l.key = e.key
LEFT JOIN views.sections s ON s.key = e.category
WHERE e.kind = 'note'
GROUP BY e.first_cell, l.is_at_end, CASE WHEN NOT l.is_at_end THEN s.key END
