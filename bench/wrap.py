"""Inferring the records of a shop's page."""

from pathlib import Path

from measure import Contender

CARD = """<li class="product"><a href="/p/{n}"><img src="/i/{n}.jpg"></a><h3><a href="/p/{n}">Flask no. {n}</a></h3>
<p class="summary">Borosilicate glass, graduated, {n} ml</p><p class="price"><del>$9{n}.00</del> ${n}.50</p></li>"""


def inference(galley: Path, folder: Path, records: int) -> Contender:
    """The page has a menu of 1,000 links too."""
    columns = ("".join(f'<li><a href="/c/{n}">Range {n}</a></li>' for n in range(at, at + 50)) for at in range(0, 1000, 50))
    menu = "".join(f"<ul>{column}</ul>" for column in columns)
    cards = "".join(CARD.format(n=n) for n in range(1, records + 1))
    page = folder / f"listing-{records}.html"
    page.write_text(f"<nav>{menu}</nav><h1>Flasks</h1><ul>{cards}</ul>", encoding="utf-8")
    return Contender(f"infer a wrapper, {records:,} records", [galley, "wrap", "infer", page, "--json"])
