"""A scratch copy of a project, and the commands that Galley runs on it."""

import json
import shutil
import tomllib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from xml.etree.ElementTree import iterparse

from measure import Arguments, Contender, Failed, run

STORE = "galley.db"


@dataclass(frozen=True)
class Edition:
    """One built edition, copied to where later builds do not touch it."""

    catalog: Path
    prices: Path


class Project:
    def __init__(self, galley: Path, source: Path, folder: Path, edition: str, database: str = STORE) -> None:
        self.galley, self.folder, self.edition = galley, folder, edition
        # The settings may name a database that is in real use.
        self.environment = {"GALLEY_DATABASE_URL": database}
        shutil.copytree(source, folder, ignore=shutil.ignore_patterns("out", "runs", ".galley", ".git", f"{STORE}*"))

    def command(self, *arguments: str | Path) -> Arguments:
        return [self.galley, "-C", self.folder, *arguments]

    def run(self, *arguments: str) -> None:
        run(self.command(*arguments), environment=self.environment)

    def contender(self, name: str, *arguments: str) -> Contender:
        """A command that finds the store loaded."""
        return Contender(name, self.command(*arguments), environment=self.environment, prepare=lambda: self.run("load"))

    def build(self, name: str, *options: str) -> Contender:
        return self.contender(name, "build", "--force", "--edition", self.edition, *options)

    def from_nothing(self, name: str, *arguments: str) -> Contender:
        return Contender(name, self.command(*arguments), environment=self.environment, prepare=self.reset)

    def reset(self) -> None:
        for path in self.folder.glob(f"{STORE}*"):
            path.unlink()
        for name in ["out", "runs", ".galley"]:
            shutil.rmtree(self.folder / name, ignore_errors=True)

    @cached_property
    def built(self) -> Edition:
        self.run("build", "--no-pdf", "--edition", self.edition)
        publication = json.loads((self.folder / "out/report.json").read_bytes())["publications"][0]
        catalog, copy = self.folder / publication["catalogs"][0]["file"], self.folder.with_name("edition")
        shutil.copytree(catalog.parent, copy, ignore=shutil.ignore_patterns("*.pdf"))
        return Edition(copy / catalog.name, (copy / f"prices.{self.edition}.xml").rename(copy / "prices.xml"))

    def add_a_product(self) -> None:
        """With a price, under the first substance of the edition that was last built."""
        report = json.loads((self.folder / "out/report.json").read_bytes())["publications"][0]
        catalog = iterparse(self.folder / report["catalogs"][0]["file"])
        parent = next((it.attrib["item"] for _, it in catalog if it.tag == "SubstanceListing"), "")
        (self.folder / "data/items.bench.csv").write_text(f"id,parent,name\nBENCH,{parent},A late addition\n")
        currency = report["editions"][0]["currency"]
        (self.folder / "data/prices.bench.csv").write_text(f"sku,currency,amount\nBENCH,{currency},10\n")

    def some_product(self) -> str:
        for _, element in iterparse(self.built.catalog):
            if element.tag == "ProductListing":
                return element.attrib["item"]
        raise Failed("the catalog has no ProductListing to show")


def first_edition(folder: Path) -> str | None:
    settings = tomllib.loads((folder / "galley.toml").read_text(encoding="utf-8-sig"))
    names = (
        name for publication in settings.get("publications", {}).values() for name in publication.get("editions", {})
    )
    return next(names, None)
