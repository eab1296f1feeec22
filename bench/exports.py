"""Writes a shop's export and a supplier's price list with any number of rows. All of it is invented."""

import csv
import random
from collections.abc import Iterator
from pathlib import Path

from bmecat import WORDS

ROWS = 200_000
SIZES = ["S", "M", "L", "XL"]


def shopify(rows: int) -> Iterator[list[str]]:
    """Products in four sizes, of which only the first row has the texts."""
    yield ["Handle", "Title", "Body (HTML)", "Type", "Option1 Name", "Option1 Value", "Variant SKU", "Variant Price"]
    chance = random.Random(1)
    for product in range(rows // len(SIZES)):
        body = f"<p>{' '.join(chance.choices(WORDS, k=20))}</p>"
        texts = [name(chance, product), body, f"Range {product // 100}", "Size"]
        for size in SIZES:
            yield [f"p{product}", *texts, size, f"P{product:06}-{size}", price(chance)]
            texts = [""] * len(texts)


def price_list(rows: int) -> Iterator[list[str]]:
    """Products in four lengths that share a name, under a heading for every hundred."""
    yield ["Item no.", "Description", "Length", "Unit", "Pack size", "Price", "Order qty"]
    chance = random.Random(1)
    for product in range(rows // 4):
        if product % 100 == 0:
            yield [f"Range {product // 100}", *[""] * 6]
        shared = name(chance, product)
        for length in range(20, 100, 20):
            yield [f"P{product:06}-{length}", shared, str(length), "mm", "100", price(chance), ""]


def name(chance: random.Random, product: int) -> str:
    return f"{' '.join(chance.choices(WORDS, k=3)).capitalize()} {product}"


def price(chance: random.Random) -> str:
    return f"{chance.randrange(100, 9999) / 100:.2f}"


def write(file: Path, rows: Iterator[list[str]]) -> Path:
    with open(file, "w", encoding="utf-8", newline="") as out:
        csv.writer(out).writerows(rows)
    return file
