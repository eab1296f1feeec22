"""A workbook of 100 rows, joined to a PostgreSQL table of five million."""

import json
import shutil
from pathlib import Path

from measure import Contender, Failed, Unavailable, run

TABLE_ROWS = 5_000_000
SHEET_ROWS = 100

# A schema of its own keeps the table apart from a store in the same database.
FILL = f"""
DROP SCHEMA IF EXISTS bench_hub CASCADE;
CREATE SCHEMA bench_hub;
CREATE UNLOGGED TABLE bench_hub.prices AS
    SELECT 'P' || n AS sku, (n % 99991 / 100.0)::numeric(9, 2) AS amount FROM generate_series(1, {TABLE_ROWS}) n;
CREATE UNIQUE INDEX ON bench_hub.prices (sku);
ANALYZE bench_hub.prices;
"""
SHEET = f"""
WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers LIMIT {SHEET_ROWS})
SELECT 'P' || (n * {TABLE_ROWS // SHEET_ROWS}) AS sku, 'Note ' || n AS note FROM numbers
"""
JOIN = 'SELECT n.sku, n.note, p.amount FROM erp."bench_hub.prices" p JOIN sheets.notes n ON n.sku = p.sku'
SETTINGS = 'format = 1\nsources.erp.url = "${ERP_URL}"\nsources.sheets.path = "notes.xlsx"\n'


def join(galley: Path, folder: Path, postgres: str | None) -> Contender:
    if postgres is None or shutil.which("psql") is None:
        raise Unavailable("it needs --postgres and psql")
    folder.mkdir()
    (folder / "galley.toml").write_text(SETTINGS)
    query: list[str | Path] = [galley, "-C", folder, "query"]
    environment = {"ERP_URL": postgres}
    run(["psql", "--no-psqlrc", "--command", FILL, postgres])
    run([*query, SHEET, "--output", "notes.xlsx"])

    def fetched() -> str:
        run([*query, JOIN, "--explain", "--json"], folder / "plan.json", environment)
        explained = json.loads((folder / "plan.json").read_text())
        rows = sum(step["rows"] for step in explained["plan"] if step["table"].startswith("erp."))
        if (rows, explained["rows"]) != (SHEET_ROWS, SHEET_ROWS):
            raise Failed(f"it fetched {rows:,} rows from PostgreSQL, for a result of {explained['rows']:,}")
        return f"fetched {rows} of {TABLE_ROWS:,} rows"

    name = "join 100 workbook rows to 5 million"
    return Contender(name, [*query, JOIN], environment=environment, inspect=fetched)
