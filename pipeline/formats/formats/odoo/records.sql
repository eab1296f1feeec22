-- Each row of the export, with the row of its record. A row without a name continues the lists of the one before it.
SELECT +rowid AS row, max(CASE WHEN coalesce({name}, {reference}) NOTNULL THEN rowid END) OVER (ORDER BY rowid) AS record,
  {options} AS options, {line_name} AS line_name, {line_values} AS line_values
FROM {products}
