"""A catalog of 5,000 products in one edition, with list and net prices side by side, and customers for it."""

import csv
import random
from collections.abc import Iterable
from pathlib import Path

from generate import write_project
from measure import Contender
from project import Project

# A substance has two and a half products on average.
SUBSTANCES = 2000
EDITION = """[publications.handbook.editions.trade]
base = "americas"
country = "US"
currency = "USD"
price_lists = ["trade"]
compare = { as = "column" }
"""


def write_catalog(folder: Path) -> None:
    """The other editions are left out, since a forced build would spend time on their prices."""
    write_project(folder, SUBSTANCES)
    settings = folder / "galley.toml"
    start, _ = settings.read_text(encoding="utf-8").split("[publications.handbook.editions]")
    settings.write_text(start + EDITION, encoding="utf-8")
    write_table(folder, "discounts", "list percent", [["trade", "5%"]])


def forced_edition(galley: Path, source: Path, scratch: Path) -> Contender:
    return Project(galley, source, scratch / "no-customers", "trade").build("one forced edition of 5,000 products")


def build(galley: Path, source: Path, scratch: Path, count: int, own_ranges: bool) -> Contender:
    """Each customer has a discount for all, one for a chapter, and some for substances. A range is half the catalog."""
    project = Project(galley, source, scratch / f"customers-{count}-{own_ranges}", "trade")
    ids, substances = [f"c{number:04}" for number in range(count)], [f"S{number:06}" for number in range(SUBSTANCES)]
    rules = [["trade", "5%", ""]]
    for customer in ids:
        chance = random.Random(customer)
        rules += [[customer, f"{chance.uniform(5, 45):.1f}%", item] for item in ["", "sets", *chance.sample(substances, 8)]]
    write_table(project.folder, "discounts", "list percent item", rules)
    rows = ([customer, "trade", f"Invented Laboratory {customer}", customer, customer.upper()] for customer in ids)
    write_table(project.folder, "customers", "customer edition name price_lists account", rows)
    if own_ranges:
        ranges = ([each, item] for each in ids for item in random.Random(each).sample(substances, SUBSTANCES // 2))
        write_table(project.folder, "assortments", "customer item", ranges)

    def start_afresh() -> None:
        project.reset()
        project.run("load")

    name = f"{count} customers with their own {'ranges' if own_ranges else 'prices'}"
    return Contender(name, project.command("build", "--customers"), environment=project.environment, prepare=start_afresh)


def write_table(folder: Path, table: str, columns: str, rows: Iterable[list[str]]) -> None:
    with (folder / "data" / f"{table}.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(columns.split())
        writer.writerows(rows)
