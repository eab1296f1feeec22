"""The programs that Galley is held against, and their inputs. Making an input is off the clock."""

import csv
import hashlib
import os
import shutil
import subprocess
from collections import defaultdict
from pathlib import Path
from xml.parsers import expat
from xml.sax.saxutils import quoteattr

from measure import Contender, Unavailable, run
from project import Project

STYLES = Path(__file__).parent / "styles"
CMYK_PROFILE = Path("/usr/share/color/icc/ghostscript/default_cmyk.icc")
# Java's own limit, a quarter of the memory, can be too little for FOP.
JAVA = {"JAVA_TOOL_OPTIONS": "-XX:MaxRAMPercentage=70"}


def program(name: str) -> str:
    path = shutil.which(name)
    if path is None:
        raise Unavailable(f"{name} is not on the PATH")
    return path


def sqlite3(project: Project, scratch: Path) -> Contender:
    """Imports each file as a table in one transaction. Only the prices have a key."""
    shell, database, script = program("sqlite3"), scratch / "import.db", scratch / "import.sql"
    lines = ["BEGIN;"]
    for number, file in enumerate(sorted(project.folder.glob("data/*.csv"))):
        with file.open(encoding="utf-8-sig", errors="replace", newline="") as text:
            header = next(csv.reader(text), [""])
        columns = [quoted(column) for column in header]
        if file.name.startswith("prices."):
            columns.append(f"PRIMARY KEY ({', '.join(quoted(column) for column in header if column != 'amount')})")
        lines.append(f"CREATE TABLE t{number} ({', '.join(columns)});")
        lines.append(f".import --csv --skip 1 {shell_string(file)} t{number}")
    script.write_text("\n".join([*lines, "COMMIT;", ""]), encoding="utf-8")
    arguments = [shell, "-bail", str(database), f".read {shell_string(script)}"]
    return Contender("sqlite3 .import", arguments, prepare=lambda: database.unlink(missing_ok=True))


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def shell_string(path: Path) -> str:
    return '"' + str(path).replace("\\", "\\\\").replace('"', '\\"') + '"'


def xsltproc(sheet: Path, catalog: Path, result: Path) -> Contender:
    return transformer("xsltproc", [program("xsltproc"), "--nonet", sheet, catalog], result)


def saxon(sheet: Path, catalog: Path, result: Path) -> Contender:
    jar = Path(os.environ.get("SAXON_JAR", "/usr/share/java/Saxon-HE.jar"))
    if not jar.is_file():
        raise Unavailable(f"there is no {jar}; set SAXON_JAR")
    arguments: list[str | Path] = [program("java"), "-cp", jar, "net.sf.saxon.Transform"]
    return transformer("Saxon-HE", [*arguments, f"-xsl:{sheet}", f"-s:{catalog}"], result)


def transformer(name: str, arguments: list[str | Path], result: Path) -> Contender:
    return Contender(name, arguments, result, inspect=lambda: f"result {digest(result)}")


def digest(path: Path) -> str:
    """Equal for two files with the same elements, attributes and text, however they are written."""
    state, parser = hashlib.sha256(), expat.ParserCreate()
    parser.StartElementHandler = lambda name, given: state.update(f"\0{name}{sorted(given.items())}\0".encode())
    parser.EndElementHandler = lambda _: state.update(b"\1")
    # Saxon drops the white space that a DTD calls insignificant.
    parser.CharacterDataHandler = lambda text: state.update("".join(text.split()).encode())
    with path.open("rb") as file:
        try:
            parser.ParseFile(file)
        except expat.ExpatError:
            return "is not XML"
    return state.hexdigest()[:8]


def fop(project: Project, scratch: Path) -> Contender:
    formatter, source, pdf = program("fop"), converted(project, "fop.xsl", scratch / "book.fo"), scratch / "fop.pdf"
    settings = scratch / "fop.xconf"
    fonts = f"<renderer mime='application/pdf'><fonts>{''.join(fop_fonts())}</fonts></renderer>"
    settings.write_text(f"<fop version='1.0'><use-cache>false</use-cache><renderers>{fonts}</renderers></fop>", "utf-8")
    arguments: list[str | Path] = [formatter, "-q", "-c", settings, "-fo", source, "-pdf", pdf]
    return Contender("FOP", arguments, environment=JAVA, inspect=lambda: pages(pdf))


def fop_fonts() -> list[str]:
    """Names Noto Sans file by file, which spares FOP a search of all the system's fonts."""
    if shutil.which("fc-match") is None:
        return []
    faces = defaultdict(list)
    for weight, style in [("normal", "normal"), ("bold", "normal"), ("normal", "italic"), ("bold", "italic")]:
        pattern = "Noto Sans" + "".join(f":{word}" for word in (weight, style) if word != "normal")
        file = subprocess.run(
            ["fc-match", "-f", "%{file}", pattern], capture_output=True, text=True, check=False
        ).stdout
        faces[file].append(f"<font-triplet name='Text' style='{style}' weight='{weight}'/>")
    return [f"<font embed-url={quoteattr(Path(file).as_uri())}>{''.join(faces[file])}</font>" for file in faces if file]


def typst(project: Project, scratch: Path) -> Contender:
    compiler, source, pdf = (
        program("typst"),
        converted(project, "typst.xsl", scratch / "book.typ"),
        scratch / "typst.pdf",
    )
    # Galley and FOP write no structure tags either.
    return Contender("Typst", [compiler, "compile", "--no-pdf-tags", source, pdf], inspect=lambda: pages(pdf))


def converted(project: Project, sheet: str, result: Path) -> Path:
    run([project.galley, "xslt", STYLES / sheet, project.built.catalog], result)
    return result


def pages(pdf: Path) -> str:
    if shutil.which("pdfinfo") is None:
        return ""
    lines = subprocess.run(["pdfinfo", pdf], capture_output=True, text=True, check=False).stdout.splitlines()
    return "".join(f"{line.split()[1]} pages" for line in lines if line.startswith("Pages:"))
