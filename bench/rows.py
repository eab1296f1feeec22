"""What is compared, and the target of each comparison."""

import shutil
import tomllib
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import bmecat
import customers
import exports
import find
import hub
import peers
import photographs
import workbench
import wrap
from generate import write_project
from measure import Contender, Unavailable, run
from nodes import Sites
from project import Project

SCALE = 10


@dataclass(frozen=True)
class Options:
    galley: Path
    scratch: Path
    source: Path
    edition: str
    stylesheet: Path
    postgres: str | None
    # The folder of the project at ten times the size, or the number of substances to generate it with.
    large: Path | int | None
    photographs: int
    photograph_folder: Path
    customers: int


@dataclass(frozen=True)
class Fewer:
    """The same work for fewer customers. The time that is compared is that of each further one."""

    contender: Contender
    further: int
    memory_ratio: float


@dataclass(frozen=True)
class Comparison:
    """Galley against the fastest of its rivals. Each target is a most."""

    galley: Contender
    rivals: list[Contender] = field(default_factory=list)
    time_ratio: float | None = None
    memory_ratio: float | None = None
    size_ratio: float | None = None
    seconds: float | None = None
    megabytes: float | None = None
    fewer: Fewer | None = None

    @property
    def contenders(self) -> list[Contender]:
        return [self.galley, *self.rivals, *([self.fewer.contender] if self.fewer else [])]


class Rows:
    """Sets up only what the chosen rows need. Rows that share a contender share its runs."""

    def __init__(self, options: Options) -> None:
        self.options, self.scratch = options, options.scratch
        self.absent: list[str] = []
        self.servers = ExitStack()

    def load(self) -> list[Comparison]:
        rivals = self.installed(lambda: peers.sqlite3(self.project, self.scratch))
        return [Comparison(self.copy("empty").from_nothing("load into an empty store", "load"), rivals, time_ratio=1.5)]

    def build(self) -> list[Comparison]:
        return [Comparison(self.one_edition, self.processors, time_ratio=1 / 2, megabytes=600)]

    def xslt(self) -> list[Comparison]:
        arguments: list[str | Path] = [self.options.galley, "xslt", self.options.stylesheet, self.project.built.catalog]
        galley = peers.transformer("galley xslt", arguments, self.scratch / "galley.xml")
        return [Comparison(galley, self.processors, time_ratio=1 / 3, memory_ratio=1 / 2)]

    def proof(self) -> list[Comparison]:
        built, pdf = self.project.built, self.scratch / "galley.pdf"
        arguments = self.project.command("proof", built.catalog, "--prices", built.prices, "-o", pdf)
        galley = Contender("galley proof", arguments, inspect=lambda: peers.pages(pdf))
        return [Comparison(galley, self.typesetters, time_ratio=1 / 12, megabytes=600)]

    def editions(self) -> list[Comparison]:
        galley = self.whole.contender("all editions with PDFs", "build", "--force")
        return [Comparison(galley, self.typesetters, time_ratio=1.5, megabytes=2000)]

    def press(self) -> list[Comparison]:
        if not peers.CMYK_PROFILE.exists():
            raise Unavailable(f"it needs {peers.CMYK_PROFILE}, of the Debian package libgs-common")
        project = self.copy("press")
        shutil.copy(peers.CMYK_PROFILE, project.folder / "output.icc")
        settings = project.folder / "galley.toml"
        text = settings.read_text(encoding="utf-8-sig")
        if "press" not in tomllib.loads(text):
            settings.write_text(f'{text}\n[press]\nprofile = "output.icc"\n', encoding="utf-8")
        project.run("build")
        project.run("approve", "1")
        galley = project.contender("press one base and language", "press", "1", "--edition", self.options.edition)
        return [Comparison(galley, seconds=20, megabytes=800)]

    def pictures(self) -> list[Comparison]:
        count, folder = self.options.photographs, self.options.photograph_folder
        photographs.make_missing(folder, count)
        project = photographs.catalog(self.options.galley, self.scratch, folder, count)
        first = photographs.first_build(project, count)
        rivals = self.installed(lambda: photographs.typst(project, count))
        return [
            Comparison(first, rivals, time_ratio=1, size_ratio=1 / 5, megabytes=500),
            Comparison(photographs.second_build(project), [first], time_ratio=1 / 10),
        ]

    def customers(self) -> list[Comparison]:
        galley, source, many = self.options.galley, self.scratch / "customers-source", self.options.customers
        few = max(1, many // SCALE)
        if few == many:
            raise Unavailable("it needs at least 2 customers")
        customers.write_catalog(source)
        edition = customers.forced_edition(galley, source, self.scratch)

        def compare(own_ranges: bool, time_ratio: float) -> Comparison:
            more, fewer = (customers.build(galley, source, self.scratch, count, own_ranges) for count in [many, few])
            return Comparison(more, [edition], time_ratio, megabytes=1000, fewer=Fewer(fewer, many - few, 1.25))

        return [compare(False, 1 / 4), compare(True, 1)]

    def unchanged(self) -> list[Comparison]:
        galley = self.whole.contender("build when nothing changed", "build")
        galley.prepare = lambda: self.whole.run("build")
        return [Comparison(galley, seconds=0.5)]

    def show(self) -> list[Comparison]:
        return [Comparison(self.project.contender("show one item", "show", self.project.some_product()), seconds=0.1)]

    def find(self) -> list[Comparison]:
        return [Comparison(question, seconds=1) for question in find.questions(self.project)]

    def workbench(self) -> list[Comparison]:
        return [Comparison(each, seconds=0.2) for each in workbench.contenders(self.copy("workbench"))]

    def postgres(self) -> list[Comparison]:
        options = self.options
        if options.postgres is None:
            raise Unavailable("it needs --postgres")
        project = Project(options.galley, options.source, self.scratch / "postgres", options.edition, options.postgres)
        return [Comparison(project.build("one edition on PostgreSQL", "--no-pdf"), [self.one_edition], time_ratio=1.5)]

    def jobs(self) -> list[Comparison]:
        def compare(work: str, *options: str) -> Comparison:
            one, two = (self.project.build(f"{work}, --jobs {jobs}", "--jobs", jobs, *options) for jobs in "12")
            return Comparison(two, [one], time_ratio=1 / 1.6)

        return [compare("one edition", "--no-pdf"), compare("one edition with PDF")]

    def scale(self) -> list[Comparison]:
        options, source = self.options, self.options.large
        if source is None:
            raise Unavailable("with --project it needs --large")
        if isinstance(source, int):
            write_project(self.scratch / "large-source", source)
            source = self.scratch / "large-source"
        large = Project(options.galley, source, self.scratch / "large", options.edition)
        work, arguments = "load and one edition with PDF", ["build", "--edition", options.edition]
        pairs = [
            (large.from_nothing(f"{work}, large", *arguments), self.copy("small").from_nothing(work, *arguments)),
            (large.build("one edition, large", "--no-pdf"), self.one_edition),
        ]
        return [Comparison(big, [usual], time_ratio=12, megabytes=3000) for big, usual in pairs]

    def bmecat(self) -> list[Comparison]:
        source = self.scratch / "bmecat-source"
        bmecat.write_project(source)
        project = Project(self.options.galley, source, self.scratch / "bmecat", "eur")
        return [Comparison(project.from_nothing("load a BMEcat file of 200 MB", "load"), megabytes=300)]

    def init(self) -> list[Comparison]:
        def start_and_build(kind: str, rows_of: Callable[[int], Iterator[list[str]]], rows: int) -> list[Contender]:
            file = exports.write(self.scratch / f"{rows_of.__name__}-{rows}.csv", rows_of(rows))
            galley, started, work = self.options.galley, file.with_suffix(""), f"{kind} of {rows:,} rows"
            command: list[str | Path] = [galley, "init", started, "--from", file, "--currency", "EUR"]
            run(command)
            project = Project(galley, started, file.with_suffix(".built"), "eur")
            return [
                Contender(f"init from {work}", command, prepare=lambda: shutil.rmtree(started, ignore_errors=True)),
                project.from_nothing(f"first build of {work}, with PDF", "build"),
            ]

        comparisons = []
        for kind, rows_of in [("a Shopify export", exports.shopify), ("a price list", exports.price_list)]:
            large, small = (start_and_build(kind, rows_of, rows) for rows in [exports.ROWS, exports.ROWS // SCALE])
            pairs = zip(large, small, strict=True)
            comparisons += [Comparison(big, [usual], time_ratio=12, memory_ratio=10) for big, usual in pairs]
        return comparisons

    def wrap(self) -> list[Comparison]:
        galley, scratch = self.options.galley, self.options.scratch
        return [Comparison(wrap.inference(galley, scratch, count), seconds=most) for count, most in [(50, 0.2), (5000, 2)]]

    def query(self) -> list[Comparison]:
        return [Comparison(hub.join(self.options.galley, self.scratch / "hub", self.options.postgres))]

    def nodes(self) -> list[Comparison]:
        return [Comparison(self.sites.extract("node"), [self.sites.extract("direct")])]

    def writeback(self) -> list[Comparison]:
        return [Comparison(self.sites.write_back())]

    def diff(self) -> list[Comparison]:
        project = self.copy("rounds")
        project.run("build", "--edition", project.edition)
        project.add_a_product()
        project.run("build", "--edition", project.edition)
        galley = Contender("diff of one edition, with its PDF", project.command("diff", "--pdf", "changes.pdf"))
        return [Comparison(galley, seconds=3, megabytes=300)]

    def web(self) -> list[Comparison]:
        galley = self.project.contender("export web of one edition", "export", "web", "--edition", self.project.edition)
        return [Comparison(galley, seconds=8, megabytes=1000)]

    def copy(self, name: str) -> Project:
        return Project(self.options.galley, self.options.source, self.scratch / name, self.options.edition)

    @cached_property
    def project(self) -> Project:
        return self.copy("project")

    @cached_property
    def whole(self) -> Project:
        """A copy in which all editions stay built."""
        return self.copy("whole")

    @cached_property
    def one_edition(self) -> Contender:
        return self.project.build("one edition", "--no-pdf")

    @cached_property
    def processors(self) -> list[Contender]:
        sheet, catalog = self.options.stylesheet, self.project.built.catalog
        return self.installed(
            lambda: peers.saxon(sheet, catalog, self.scratch / "saxon.xml"),
            lambda: peers.xsltproc(sheet, catalog, self.scratch / "xsltproc.xml"),
        )

    @cached_property
    def typesetters(self) -> list[Contender]:
        return self.installed(
            lambda: peers.fop(self.project, self.scratch), lambda: peers.typst(self.project, self.scratch)
        )

    @cached_property
    def sites(self) -> Sites:
        return Sites(self.options.galley, self.scratch / "nodes", self.options.postgres, self.servers)

    def installed(self, *candidates: Callable[[], Contender]) -> list[Contender]:
        found = []
        for candidate in candidates:
            try:
                found.append(candidate())
            except Unavailable as reason:
                self.absent.append(f"A peer is left out: {reason}.")
        return found


ROWS = {
    row.__name__: row
    for row in [
        Rows.load, Rows.build, Rows.xslt, Rows.proof, Rows.editions,
        Rows.find,
        Rows.wrap,
        Rows.press, Rows.pictures, Rows.customers,
        Rows.workbench,
        Rows.unchanged, Rows.show, Rows.postgres, Rows.jobs, Rows.scale, Rows.bmecat, Rows.init,
        Rows.query, Rows.diff, Rows.web, Rows.nodes, Rows.writeback,
    ]
}  # fmt: skip
