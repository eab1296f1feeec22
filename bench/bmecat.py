"""Writes a project whose data is one large BMEcat file. All of it is invented."""

import random
from pathlib import Path

FILE_BYTES = 200_000_000
GROUPS = 500
WORDS = [
    "steel",
    "brass",
    "coated",
    "thread",
    "head",
    "socket",
    "washer",
    "flange",
    "sealed",
    "rated",
    "outdoor",
    "compact",
    "quick",
    "release",
    "heavy",
]

HEAD = """<?xml version="1.0" encoding="UTF-8"?>
<BMECAT version="2005" xmlns="http://www.bmecat.org/bmecat/2005">
<HEADER><CATALOG><LANGUAGE default="true">eng</LANGUAGE><LANGUAGE>deu</LANGUAGE><CATALOG_ID>BENCH</CATALOG_ID>
<CATALOG_VERSION>1.0</CATALOG_VERSION><CURRENCY>EUR</CURRENCY></CATALOG>
<SUPPLIER><SUPPLIER_NAME>Bench</SUPPLIER_NAME></SUPPLIER></HEADER>
<T_NEW_CATALOG>
"""


def write_project(folder: Path) -> None:
    (folder / "data").mkdir(parents=True)
    (folder / "galley.toml").write_text("format = 1\n")
    chance, products = random.Random(1), 0
    with open(folder / "data/catalog.xml", "w", encoding="utf-8") as out:
        size = out.write(
            f"{HEAD}<CATALOG_GROUP_SYSTEM>{''.join(map(group, range(1, GROUPS + 2)))}</CATALOG_GROUP_SYSTEM>"
        )
        while size < FILE_BYTES:
            size += out.write(product(products, chance)) + len(link(products))
            products += 1
        out.writelines(map(link, range(products)))
        out.write("</T_NEW_CATALOG></BMECAT>\n")


def group(number: int) -> str:
    kind, parent = ("root", 0) if number == 1 else ("leaf", 1)
    return (
        f'<CATALOG_STRUCTURE type="{kind}"><GROUP_ID>{number}</GROUP_ID><GROUP_NAME>Group {number}</GROUP_NAME>'
        f"<PARENT_ID>{parent}</PARENT_ID></CATALOG_STRUCTURE>\n"
    )


def product(number: int, chance: random.Random) -> str:
    def texts(element: str, words: int) -> str:
        return "".join(
            f'<{element} lang="{language}">{" ".join(chance.choices(WORDS, k=words))}</{element}>'
            for language in ["eng", "deu"]
        )

    features = "".join(
        f"<FEATURE><FNAME>Measure {feature}</FNAME><FVALUE>{chance.randrange(999)}</FVALUE><FUNIT>MMT</FUNIT></FEATURE>"
        for feature in chance.sample(range(200), 8)
    )
    prices = "".join(
        f'<PRODUCT_PRICE price_type="net_list"><PRICE_AMOUNT>{chance.randrange(100, 99999) / 100}</PRICE_AMOUNT>'
        f"<LOWER_BOUND>{bound}</LOWER_BOUND></PRODUCT_PRICE>"
        for bound in [1, 10, 100]
    )
    return (
        f"<PRODUCT><SUPPLIER_PID>P{number:07}</SUPPLIER_PID><PRODUCT_DETAILS>{texts('DESCRIPTION_SHORT', 4)}"
        f"{texts('DESCRIPTION_LONG', 25)}</PRODUCT_DETAILS><PRODUCT_FEATURES>{features}</PRODUCT_FEATURES>"
        "<PRODUCT_ORDER_DETAILS><ORDER_UNIT>C62</ORDER_UNIT></PRODUCT_ORDER_DETAILS>"
        f"<PRODUCT_PRICE_DETAILS><VALID_START_DATE>2027-01-01</VALID_START_DATE>{prices}</PRODUCT_PRICE_DETAILS>"
        f"<MIME_INFO><MIME><MIME_SOURCE>p{number}.jpg</MIME_SOURCE></MIME></MIME_INFO></PRODUCT>\n"
    )


def link(number: int) -> str:
    return (
        f"<PRODUCT_TO_CATALOGGROUP_MAP><PROD_ID>P{number:07}</PROD_ID>"
        f"<CATALOG_GROUP_ID>{2 + number % GROUPS}</CATALOG_GROUP_ID></PRODUCT_TO_CATALOGGROUP_MAP>\n"
    )
