"""A catalog of photographs, for Galley and for Typst. Making the photographs needs Pillow."""

import importlib.util
import itertools
import random
import shlex
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from measure import Contender, Unavailable
from peers import CMYK_PROFILE, program
from project import Project

WIDTH, HEIGHT = 3000, 2000
# Each photograph is cut from a texture that is this many pixels larger in both directions.
SPARE = 1000
EXIF_ORIENTATION, QUARTER_TURN = 274, 6
# Typst holds the decoded pixels of all its pictures, which is 36 GB for 2,000.
TYPST_BATCH = 500


def name_of(number: int) -> str:
    return f"{number:05}.jpg"


def make_missing(folder: Path, count: int) -> None:
    """The work is done in other processes, since the benchmark's own memory counts towards that of what it starts."""
    missing = [number for number in range(count) if not (folder / name_of(number)).exists()]
    if not missing:
        return
    if importlib.util.find_spec("PIL") is None:
        raise Unavailable("making its photographs needs Pillow, from PyPI")
    print(f"making {len(missing):,} photographs in {folder}", file=sys.stderr)
    folder.mkdir(parents=True, exist_ok=True)
    with ProcessPoolExecutor() as pool:
        shares = [missing[start : start + 250] for start in range(0, len(missing), 250)]
        list(pool.map(make, itertools.repeat(folder), shares))


def make(folder: Path, numbers: list[int]) -> None:
    """Every fourth photograph was taken with the camera on its side, and every tenth is in CMYK."""
    from PIL import Image

    chance, size = random.Random(0), (WIDTH + SPARE, HEIGHT + SPARE)

    def noise(mode: str, grain: int) -> Image.Image:
        small = (size[0] // grain, size[1] // grain)
        samples = chance.randbytes(small[0] * small[1] * len(mode))
        return Image.frombytes(mode, small, samples).resize(size, Image.Resampling.BICUBIC).convert("RGB")

    # Broad areas of color with finer and finer detail compress about as a camera's pictures do.
    texture = noise("RGB", 500)
    for mode, grain, share in [("RGB", 60, 0.2), ("L", 10, 0.15), ("L", 3, 0.1), ("L", 1, 0.03)]:
        texture = Image.blend(texture, noise(mode, grain), share)
    profile = CMYK_PROFILE.read_bytes() if CMYK_PROFILE.exists() else None
    for number in numbers:
        left, top = number * 7 % SPARE, (number * 389 + number // SPARE) % SPARE
        photograph, exif = texture.crop((left, top, left + WIDTH, top + HEIGHT)), Image.Exif()
        if number % 4 == 1:
            exif[EXIF_ORIENTATION] = QUARTER_TURN
        draft = folder / f"{name_of(number)}.partial"
        if number % 10 == 3:
            photograph.convert("CMYK").save(draft, "JPEG", quality=90, exif=exif, icc_profile=profile)
        else:
            photograph.save(draft, "JPEG", quality=90, exif=exif)
        draft.rename(folder / name_of(number))


def catalog(galley: Path, scratch: Path, photographs: Path, count: int) -> Project:
    """Each photograph has the width of one of two columns on A4, and a caption."""
    source = scratch / "photographs-source"
    (source / "data").mkdir(parents=True)
    (source / "galley.toml").write_text("format = 1\n", encoding="utf-8")
    rows = (f"P{number:05},image,{name_of(number)},Photograph {number}\n" for number in range(count))
    (source / "data/items.csv").write_text("id,kind,file,caption\n" + "".join(rows), encoding="utf-8")
    project = Project(galley, source, scratch / "photographs", "main")
    (project.folder / "images").symlink_to(photographs)
    return project


def first_build(project: Project, count: int) -> Contender:
    build = project.from_nothing(f"first build of {count:,} photographs", "build")
    build.results = [project.folder / "out/catalog/master/proof.main.pdf"]
    return build


def second_build(project: Project) -> Contender:
    """A caption has changed, so the pages are laid out and written again."""

    def change_a_caption() -> None:
        project.run("build")
        items = project.folder / "data/items.csv"
        items.write_text(items.read_text(encoding="utf-8").replace("Photograph", "Picture", 1), encoding="utf-8")

    arguments, environment = project.command("build"), project.environment
    return Contender("second build, with a new caption", arguments, environment=environment, prepare=change_a_caption)


def typst(project: Project, count: int) -> Contender:
    page = '#set page(paper: "a4", columns: 2, margin: (x: 17mm, top: 20mm, bottom: 18mm))\n#set text(size: 8pt)\n'
    commands, results = [], []
    for start in range(0, count, TYPST_BATCH):
        source = project.folder / f"batch-{start}.typ"
        figures = (
            f'#block(breakable: false)[#image("images/{name_of(number)}", width: 100%) Photograph {number}]\n'
            for number in range(start, min(start + TYPST_BATCH, count))
        )
        source.write_text(page + "".join(figures), encoding="utf-8")
        results.append(source.with_suffix(".pdf"))
        commands.append(shlex.join([program("typst"), "compile", "--no-pdf-tags", str(source)]))
    name = "Typst" if len(commands) == 1 else f"Typst, in {len(commands)} batches"
    return Contender(name, ["sh", "-c", " && ".join(commands)], results=results)
