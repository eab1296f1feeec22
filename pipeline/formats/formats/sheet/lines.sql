-- Tells what each row of rows.sql is: a product, a heading, a note, more text for the product above, or none of these.
WITH split AS MATERIALIZED (
  SELECT +rowid AS key, sheet, level, cells, regexp_extract(cells, '^[^\t]+') AS first_cell, sku, name, left_out, prices FROM views.rows
),
numbered AS MATERIALIZED (
  -- Some programs write a heading into every cell that it is merged across.
  SELECT key, sheet, level, first_cell, trim(replace(cells, first_cell, ''), char(9)) = '' AS is_alone, sku, name, left_out,
    count(sku) OVER (PARTITION BY sheet) > 0 AS has_skus, prices REGEXP '"(sale_)?price":("[^"]*)?[1-9]' AS has_price
  FROM split
),
judged AS MATERIALIZED (
  SELECT *,
    is_alone AND first_cell REGEXP '^\(|^\p{Ll}+ \p{Ll}|(?i:^(note|n\.?b\.?|warning|caution|danger|attention|achtung|gefahr|hinweis|nota) ?[:!])'
      OR is_alone AND first_cell REGEXP '(?i)^(achtung|vorsicht|attention|attenzione|atención|atenção|let op|uwaga|pozor|huom|figyelem|dikkat|внимание)\b' AS is_continuation,
    CASE
      WHEN left_out LIKE '%titles%' THEN 'titles'
      WHEN first_cell ISNULL THEN 'empty'
      -- A product may be called Total, but then it has both a number and a name.
      WHEN sku NOTNULL AND name NOTNULL AND sku = first_cell AND name REGEXP '\pL' AND NOT is_alone THEN 'product'
      WHEN first_cell REGEXP '(?i)^(' || {totals} || ')' || CASE WHEN has_skus THEN '([ :(].*)?$' ELSE '\W*([A-Z]{3}|(ex|in)[ck]?l?\b.*)?\W*$' END
        AND (sku ISNULL OR sku = first_cell) THEN 'total'
      WHEN NOT is_alone THEN 'product'
      WHEN sku = first_cell AND sku REGEXP '^\S*\d\S*$' THEN 'product'
      WHEN NOT first_cell REGEXP '\pL' THEN 'empty'
      -- These are the blanks of an order form, and its instructions to the seller.
      WHEN first_cell REGEXP '(?i)_{3}|\.{5}|\b(confidential|internal use|vertraulich|nur intern|confidentiel)' THEN 'form'
      WHEN first_cell REGEXP '(?i)^(page|seite|página|pagina) \d+( ?(of|von|de|di|/) ?\d+)?$' THEN 'empty'
      ELSE 'text'
    END AS kind
  FROM numbered
),
placed AS MATERIALIZED (
  SELECT *,
    max(CASE WHEN kind = 'product' AND (sku NOTNULL OR NOT has_skus) THEN key END) OVER (PARTITION BY sheet) AS last_product,
    max(CASE WHEN kind = 'product' THEN key END) OVER before AS product_above,
    max(CASE WHEN kind = 'total' THEN key END) OVER before AS total_above,
    kind = 'text' AND (level = 0 OR length(first_cell) > 80 OR is_continuation OR first_cell REGEXP '^[*†]|( \S+){3}[.!]$') AS is_prose
  FROM judged
  WINDOW before AS (PARTITION BY sheet ORDER BY key)
),
told AS MATERIALIZED (
  SELECT *,
    max(CASE WHEN kind = 'text' AND is_prose IS NOT true THEN key END) OVER (PARTITION BY sheet ORDER BY key) AS heading_above
  FROM placed
)
SELECT key, sheet, level, first_cell AS text, product_above, key > last_product AS is_at_end,
  CASE
    -- What follows the last total of a list with numbers is tax, postage and the like.
    WHEN kind = 'product' AND sku ISNULL AND has_skus AND total_above > last_product THEN 'total'
    WHEN kind = 'product' AND sku ISNULL AND has_skus AND key > last_product AND NOT has_price THEN 'form'
    WHEN kind <> 'text' THEN kind
    -- Under the last product, a text is more often about the whole list.
    WHEN is_prose AND (level = 0 OR name NOTNULL) AND product_above > max(coalesce(heading_above, 0), coalesce(total_above, 0))
      AND (is_continuation OR key < last_product) AND NOT first_cell REGEXP '^[*†]' THEN 'more'
    WHEN key > last_product AND first_cell LIKE '%:' THEN 'form'
    WHEN is_prose OR key > last_product THEN 'note'
    ELSE 'heading'
  END AS kind
FROM told
ORDER BY key
