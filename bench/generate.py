"""Writes a project of any size. All its substances, constants, hazards and prices are invented."""

import csv
import random
import shutil
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

TEMPLATE = Path(__file__).parent / "template"

COLUMNS = {
    "items.groups": "id kind parent name",
    "items.substances": "id kind parent sort table name systematic_name synonym cas formula weight mp.low mp.high bp",
    "items.products": "id parent seq grade purity purity.method keep.low keep.high",
    "facts": "item type seq part language value",
    "packages": "sku item seq size unit",
    "prices": "sku currency amount",
    "restrictions": "item country",
    "suppressions": "publication item xpath",
}

PER_DOLLAR = {
    "USD": 1.0, "ARS": 950.0, "AUD": 1.5, "CAD": 1.4, "CHF": 0.9, "CZK": 23.0, "DKK": 7.0, "EUR": 0.95, "GBP": 0.8,
    "HUF": 360.0, "JPY": 150.0, "NZD": 1.7, "PLN": 4.1, "SEK": 10.5, "SGD": 1.3, "THB": 35.0, "ZAR": 18.0,
}  # fmt: skip

BRANCHES = """acetyl amino benzyl bromo butyl chloro cyano decyl ethoxy ethyl fluoro formyl glycyl hexyl hydroxy iodo
    isopropyl lauryl mercapto methoxy methyl nitro octyl oxo pentyl phenyl propyl sulfo tolyl vinyl"""
STEMS = """acetophenone adamantane aniline anisole benzaldehyde benzamide benzonitrile biphenyl butanol carbazole
    coumarin cyclohexanone furan hexanal imidazole indole morpholine naphthalene pentanone phenol piperazine
    pyrazole pyridine pyrimidine quinoline styrene thiazole thiophene toluene uracil"""
ENDINGS = ["", "", "", "", " hydrochloride", " monohydrate", " sodium salt", " methyl ester"]
LOCANTS = ["2-", "3-", "4-", "5-", "6-", "N-", "O-", "α-", "2,4-di", "3,5-di", "N,N-di", "2,4,6-tri"]

REMARKS = [
    {
        "en": "Sold in amber glass; close the bottle tightly after use.",
        "de": "In Braunglas geliefert; die Flasche nach Gebrauch fest verschließen.",
        "fr": "Livré en verre ambré ; bien refermer le flacon après usage.",
        "es": "Se suministra en vidrio ámbar; cerrar bien el frasco tras su uso.",
        "ja": "褐色瓶入り。使用後は密栓してください。",
    },
    {
        "en": "Water <0.05%, tested for each lot.",
        "de": "Wasser <0,05 %, für jede Charge geprüft.",
        "fr": "Eau <0,05 %, contrôlée pour chaque lot.",
        "es": "Agua <0,05 %, comprobada en cada lote.",
        "ja": "水分0.05%未満。ロットごとに検査済み。",
    },
    # Two languages have to fall back.
    {"en": "For research & development only.", "de": "Nur für Forschung & Entwicklung.", "ja": "研究開発用。"},
]
KEEPING = [("4", "10"), ("10", "30"), ("", "-18"), ("", "-80")]
GRADES = ["grade.pure", "grade.dry", "grade.hplc", "grade.practical"]
PACKS = [("250", "mg"), ("1", "g"), ("10", "g"), ("50", "g"), ("250", "g"), ("1", "kg")]
# The first takes a product out of a whole base; the others give it a disclaimer.
BANS = [["US", "CA"], ["JP"], ["CA", "FR"]]

Row = tuple[str, list[object]]


@dataclass(frozen=True)
class Handling:
    """What the products of a substance mostly share, so that de-duping has work to do."""

    keeping: tuple[str, str]
    hazards: list[int]
    remark: dict[str, str]


def write_project(folder: Path, substances: int) -> None:
    """The same size always gives the same files."""
    shutil.copytree(TEMPLATE, folder)
    chance = random.Random(substances)
    with ExitStack() as stack:
        tables = {}
        for table, columns in COLUMNS.items():
            file = stack.enter_context((folder / "data" / f"{table}.csv").open("w", encoding="utf-8", newline=""))
            tables[table] = csv.writer(file)
            tables[table].writerow(columns.split())
        for number in range(substances):
            for table, cells in substance(chance, number):
                tables[table].writerow(cells)


def substance(chance: random.Random, number: int) -> Iterator[Row]:
    item, name, parent = f"S{number:06}", chemical_name(chance, 2), "singles"
    group, place = divmod(number, 80)
    if place < 4:
        parent = f"G{group:04}"
    if place == 0:
        yield "items.groups", [parent, "group", "sets", f"{name} and relatives"]
    products = chance.randint(1, 4)
    table = "grades" if products > 2 and chance.random() < 0.25 else ""
    names = [name, chemical_name(chance, 3).lower(), chemical_name(chance, 1) if chance.random() < 0.5 else ""]
    yield "items.substances", [item, "substance", parent, "manual", table, *names, cas(number), *constants(chance)]
    usual = handling(chance)
    for seq in range(1, products + 1):
        own = usual if chance.random() < 0.92 else handling(chance)
        yield from product(chance, f"P{number:06}{seq}", (item, seq), own)


def chemical_name(chance: random.Random, branches: int) -> str:
    (locant, first), *others = [(chance.choice(LOCANTS), chance.choice(BRANCHES.split())) for _ in range(branches)]
    start = locant + first if locant.endswith("i") else locant + first.capitalize()
    start = start.replace("-di", "-Di", 1).replace("-tri", "-Tri", 1)
    return "-".join([start, *map("".join, others)]) + chance.choice(STEMS.split()) + chance.choice(ENDINGS)


def cas(number: int) -> str:
    digits = str(100_003 + 17 * number)
    check = sum(weight * int(digit) for weight, digit in enumerate(reversed(digits), 1)) % 10
    return f"{digits[:-2]}-{digits[-2:]}-{check}"


def constants(chance: random.Random) -> list[object]:
    """The formula, the weight, the melting range and the boiling point."""
    atoms = [("C", 12.011, 4, 28), ("H", 1.008, 4, 40), ("Cl", 35.45, 0, 1), ("N", 14.007, 0, 3), ("O", 15.999, 0, 6)]
    counts = [(symbol, mass, chance.randint(least, most)) for symbol, mass, least, most in atoms]
    formula = "".join(symbol + (str(count) if count > 1 else "") for symbol, _, count in counts if count)
    weight = sum(mass * count for _, mass, count in counts)
    melts = chance.randint(-60, 240)
    melting: list[object] = chance.choice([[melts, ""], [melts, melts + 3], ["", ""], ["", ""]])
    return [formula, f"{weight:.3f}", *melting, melts + 110 if chance.random() < 0.2 else ""]


def handling(chance: random.Random) -> Handling:
    hazards = sorted(chance.sample(range(300, 320), chance.randint(0, 3)))
    return Handling(chance.choice(KEEPING), hazards, chance.choice(REMARKS) if chance.random() < 0.15 else {})


def product(chance: random.Random, item: str, place: tuple[str, int], handled: Handling) -> Iterator[Row]:
    purity = [chance.choice(["96", "98", "99", "99.8"]), chance.choice(["GC", "GC", "NMR", ""])]
    yield "items.products", [item, *place, chance.choice(GRADES), *purity, *handled.keeping]
    for seq, code in enumerate(handled.hazards, 1):
        yield "facts", [item, "hazard", seq, "", "", f"H{code}"]
    for language, text in handled.remark.items():
        yield "facts", [item, "remark", 1, "", language, text]
    if handled.remark and chance.random() < 0.4:
        yield "facts", [item, "leaflet", 1, "", "", f"Leaflet {chance.randint(100, 9999)}"]
        yield "facts", [item, "leaflet", 1, "about", "", "remark#1"]
    if chance.random() < 0.015:
        yield "suppressions", ["handbook", item, "/listing/remark[1]" if handled.remark else "/listing/keep"]
    if chance.random() < 0.02:
        for country in chance.choice(BANS):
            yield "restrictions", [item, country]
    yield from packages(chance, item)


def packages(chance: random.Random, item: str) -> Iterator[Row]:
    smallest, dollars = chance.randint(0, 3), chance.uniform(10, 150)
    for seq, (size, unit) in enumerate(PACKS[smallest:][: chance.randint(1, 3)], 1):
        sku = f"{item}-{size}{unit.upper()}"
        yield "packages", [sku, item, seq, size, unit]
        for currency, rate in PER_DOLLAR.items():
            if chance.random() < 0.998:
                amount = dollars * 3 ** (seq - 1) * rate
                yield "prices", [sku, currency, f"{amount:.0f}" if rate > 100 else f"{amount:.2f}"]
