"""Times Galley and whichever of its peers are installed, on the same content."""

import argparse
import sys
import tempfile
from pathlib import Path

import report
from generate import write_project
from measure import Failed, Unavailable, measure_in_turn
from peers import STYLES
from project import first_edition
from rows import ROWS, SCALE, Comparison, Options, Rows

TARGET = Path(__file__).parent.parent / "target"
DIST_BUILD = TARGET / "dist/galley"


def main() -> int:
    arguments = parse_arguments()
    if arguments.generate:
        write_project(arguments.generate, arguments.substances)
        return 0
    with tempfile.TemporaryDirectory(prefix="galley-bench-") as scratch:
        rows = Rows(options(arguments, Path(scratch)))
        with rows.servers:
            comparisons = set_up(rows, arguments.rows)
            contenders = list({id(each): each for pair in comparisons for each in pair.contenders}.values())
            measure_in_turn(contenders, arguments.runs)
    content = arguments.project or f"{arguments.substances:,} generated substances"
    print(f"{content}, edition {rows.options.edition}; runs: {arguments.runs}; {report.machine()}\n")
    report.print_contenders(contenders)
    report.print_targets(comparisons)
    for line in rows.absent:
        print(line)
    return int(any(contender.failure for contender in contenders))


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python3 bench", description=__doc__)
    add, content = parser.add_argument, parser.add_mutually_exclusive_group().add_argument
    add("rows", nargs="*", metavar="ROW", help=f"what to measure, by default all: {', '.join(ROWS)}")
    add("--runs", type=positive, default=3, metavar="N", help="how often each command runs (3)")
    content("--substances", type=positive, default=40_000, metavar="N", help="the generated project's size (40000)")
    content("--project", type=project, metavar="DIR", help="measure a copy of this project instead")
    add("--large", type=project, metavar="DIR", help="the same project at ten times the size, for `scale`")
    add("--edition", metavar="E", help="the edition, where one is built (the first in galley.toml)")
    add("--stylesheet", type=file, default=str(STYLES / "reorder.xsl"), metavar="FILE", help="the XSLT pass to time")
    add("--postgres", metavar="URL", help="an empty database that the benchmark may fill, for four rows")
    add("--photographs", type=positive, default=2000, metavar="N", help="how many the row `pictures` sets (2000)")
    add("--photograph-folder", type=Path, default=TARGET / "photographs", metavar="DIR", help="where they are kept")
    add("--customers", type=positive, default=500, metavar="N", help="how many the row `customers` builds (500)")
    add("--galley", default=str(DIST_BUILD), metavar="FILE", help="the program (target/dist/galley)")
    add("--generate", type=Path, metavar="DIR", help="only write the generated project, to a new folder")
    arguments = parser.parse_args()
    if unknown := [row for row in arguments.rows if row not in ROWS]:
        parser.error(f"there is no row `{unknown[0]}`; the rows are {', '.join(ROWS)}")
    if arguments.generate and arguments.generate.exists():
        parser.error(f"{arguments.generate} exists already")
    if not arguments.generate and not Path(arguments.galley).is_file():
        parser.error(f"there is no {arguments.galley}; run `cargo build --profile dist`, or give --galley")
    return arguments


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError("write a whole number above 0")
    return int(text)


def file(text: str | Path) -> Path:
    if not Path(text).is_file():
        raise argparse.ArgumentTypeError(f"there is no file {text}")
    return Path(text).absolute()


def project(text: str) -> Path:
    return file(Path(text) / "galley.toml").parent


def options(arguments: argparse.Namespace, scratch: Path) -> Options:
    source, large = arguments.project, arguments.large
    if source is None:
        source, large = scratch / "source", large or SCALE * arguments.substances
        write_project(source, arguments.substances)
    edition = arguments.edition or first_edition(source)
    if edition is None:
        raise Failed("galley.toml names no edition; give --edition")
    galley = file(arguments.galley)
    sizes = (arguments.photographs, arguments.photograph_folder.absolute(), arguments.customers)
    return Options(galley, scratch, source, edition, arguments.stylesheet, arguments.postgres, large, *sizes)


def set_up(rows: Rows, chosen: list[str]) -> list[Comparison]:
    comparisons = []
    for name in dict.fromkeys(chosen or ROWS):
        print(f"setting up: {name}", file=sys.stderr)
        try:
            comparisons += ROWS[name](rows)
        except Unavailable as reason:
            rows.absent.append(f"The row `{name}` is left out: {reason}.")
    return comparisons


if __name__ == "__main__":
    try:
        sys.exit(main())
    except Failed as failure:
        sys.exit(f"error: {failure}")
    except KeyboardInterrupt:
        sys.exit(130)
