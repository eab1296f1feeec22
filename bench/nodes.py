"""PostgreSQL behind a node: reading a large table, and writing page numbers back."""

import hashlib
import json
import secrets
import shutil
import subprocess
from contextlib import ExitStack
from pathlib import Path

from measure import Contender, Failed, Unavailable, listening, run

PRICES = 1_000_000
PRODUCTS = 100_000

FILL = f"""
DROP SCHEMA IF EXISTS bench_nodes CASCADE;
CREATE SCHEMA bench_nodes;
SET search_path = bench_nodes;
CREATE UNLOGGED TABLE prices AS
    SELECT 'P' || n AS sku, 'EUR' AS currency, (n % 99991 / 100.0)::numeric(9, 2) AS amount,
        date '2027-01-01' + n % 365 AS since FROM generate_series(1, {PRICES}) n;
CREATE TABLE direct (sku text PRIMARY KEY, page int);
CREATE TABLE node (LIKE direct INCLUDING ALL);
INSERT INTO direct SELECT 'P' || n, n / 25 FROM generate_series(1, {PRODUCTS}) n;
INSERT INTO node TABLE direct;
ANALYZE prices, direct, node;
"""
DIRECT = 'format = 1\nsources.direct = { url = "${ERP_URL}", writable = true }\n'
PAGES = """
query = 'SELECT sku, page + 1 AS page FROM direct."bench_nodes.direct"'
targets = [{ table = "direct.bench_nodes.direct", key = "sku" }, { table = "node.bench_nodes.node", key = "sku" }]
"""


class Sites:
    """A hub that has one database as two sources: `direct` and `node`."""

    def __init__(self, galley: Path, folder: Path, postgres: str | None, servers: ExitStack) -> None:
        if postgres is None or shutil.which("psql") is None:
            raise Unavailable("it needs --postgres and psql")
        self.psql: list[str | Path] = ["psql", "--no-psqlrc", "-At", postgres, "--command"]
        run([*self.psql, FILL])
        self.folder, self.environment, token = folder, {"ERP_URL": postgres}, secrets.token_hex()
        for name in ["site", "writeback"]:
            (folder / name).mkdir(parents=True)
        known = f'node.tokens.hub = {{ sha256 = "{hashlib.sha256(token.encode()).hexdigest()}", role = "writer" }}'
        (folder / "site/galley.toml").write_text(f'{DIRECT}node.sources = ["direct"]\n{known}\n')
        node: list[str | Path] = [galley, "-C", folder / "site", "--json", "node", "--listen", "0"]
        url, _ = servers.enter_context(listening(node, self.environment, subprocess.DEVNULL))
        source = f'sources.node = {{ url = "{url}/direct", token = "{token}", writable = true }}\n'
        (folder / "galley.toml").write_text(DIRECT + source)
        (folder / "writeback/pages.toml").write_text(PAGES)
        self.hub: list[str | Path] = [galley, "-C", folder]

    def extract(self, source: str) -> Contender:
        output, sql = self.folder / f"{source}.csv", f'SELECT * FROM {source}."bench_nodes.prices"'

        def count() -> str:
            with output.open() as lines:
                rows = sum(1 for _ in lines) - 1
            if rows != PRICES:
                raise Failed(f"it gave {rows:,} rows")
            return f"{rows:,} rows"

        name = "a million rows " + ("through a node" if source == "node" else "read directly")
        return Contender(name, [*self.hub, "query", "--format", "csv", sql], output, self.environment, inspect=count)

    def write_back(self) -> Contender:
        output = self.folder / "written.json"
        run([*self.psql, "SHOW max_prepared_transactions"], output)
        if int(output.read_text()) < 2:
            raise Unavailable("a write-back needs max_prepared_transactions of 2 or more")

        def count() -> str:
            updated = [target["updated"] for target in json.loads(output.read_text())["targets"]]
            if updated != [PRODUCTS] * 2:
                raise Failed(f"it updated {updated} rows")
            return f"{PRODUCTS:,} rows in each"

        arguments = [*self.hub, "--json", "writeback", "pages"]
        return Contender("write-back to two tables", arguments, output, self.environment, inspect=count)
