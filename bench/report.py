"""Prints the figures as Markdown tables."""

import os
import platform
from collections.abc import Iterator, Sequence
from pathlib import Path

from measure import Contender
from rows import Comparison


def machine() -> str:
    processors = Path("/proc/cpuinfo")
    lines = processors.read_text().splitlines() if processors.exists() else []
    model = next((line.split(":")[1].strip() for line in lines if line.startswith("model name")), platform.machine())
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30
    return f"{model}, {os.cpu_count()} cores, {memory:.0f} GiB, {platform.system()}"


def print_contenders(contenders: Sequence[Contender]) -> None:
    print_table(["Command", "Median", "Range", "Peak memory", "Output"], [figures(each) for each in contenders])


def figures(contender: Contender) -> list[str]:
    if contender.failure is not None:
        return [contender.name, "failed", "", "", ""]
    times = [sample.seconds for sample in contender.samples]
    spread = f"{min(times):.2f}–{max(times):.2f} s"
    return [contender.name, f"{contender.seconds:.2f} s", spread, f"{contender.megabytes:.0f} MB", contender.note]


def print_targets(comparisons: Sequence[Comparison]) -> None:
    lines = [[comparison.galley.name, *line] for comparison in comparisons for line in verdicts(comparison)]
    print_table(["Work", "Measure", "Measured", "At most", "Target"], lines)


def verdicts(comparison: Comparison) -> Iterator[list[str]]:
    galley = comparison.galley
    fewer = comparison.fewer
    if galley.failure is not None or (fewer is not None and fewer.contender.failure is not None):
        yield ["", "", "", "failed"]
        return
    finished = [rival for rival in comparison.rivals if rival.failure is None]
    rival = min(finished, key=lambda rival: rival.seconds, default=None)
    if rival is not None and fewer is not None:
        each = (galley.seconds - fewer.contender.seconds) / fewer.further
        yield from verdict(f"time of each further ÷ {rival.name}", each / rival.seconds, comparison.time_ratio, "{:.3f}")
        growth = galley.megabytes / fewer.contender.megabytes
        yield from verdict(f"memory ÷ {fewer.contender.name}", growth, fewer.memory_ratio, "{:.3f}")
    elif rival is not None:
        yield from verdict(f"time ÷ {rival.name}", galley.seconds / rival.seconds, comparison.time_ratio, "{:.3f}")
        yield from verdict(
            f"memory ÷ {rival.name}", galley.megabytes / rival.megabytes, comparison.memory_ratio, "{:.3f}"
        )
        if rival.result_bytes:
            share = galley.result_bytes / rival.result_bytes
            yield from verdict(f"size ÷ {rival.name}", share, comparison.size_ratio, "{:.3f}")
    elif comparison.time_ratio is not None:
        yield ["time ÷ a peer's", "", f"{comparison.time_ratio:.3f}", "no peer ran"]
    yield from verdict("time", galley.seconds, comparison.seconds, "{:.2f} s")
    yield from verdict("peak memory", galley.megabytes, comparison.megabytes, "{:.0f} MB")


def verdict(measure: str, measured: float, most: float | None, form: str) -> Iterator[list[str]]:
    if most is not None:
        yield [measure, form.format(measured), form.format(most), "met" if measured <= most else "MISSED"]


def print_table(header: list[str], lines: list[list[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(header, *lines)]
    for cells in [header, ["-" * width for width in widths], *lines]:
        print("| " + " | ".join(cell.ljust(width) for cell, width in zip(cells, widths)) + " |")
    print()
