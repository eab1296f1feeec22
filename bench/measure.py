"""Runs commands, and keeps their times and peak memory."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

Arguments = Sequence[str | Path]


class Failed(Exception):
    """A command could not do its work."""


class Unavailable(Exception):
    """Something that a comparison needs is not there."""


@dataclass(frozen=True)
class Sample:
    seconds: float
    megabytes: float


def run(arguments: Arguments, output: Path | None = None, environment: Mapping[str, str] | None = None) -> Sample:
    """The clock runs from the start of the process to its end. Standard output goes to `output`."""
    with open(output or os.devnull, "wb") as out, tempfile.TemporaryFile() as errors:
        start = time.perf_counter()
        try:
            process = subprocess.Popen(
                arguments,
                stdin=subprocess.DEVNULL,
                stdout=out,
                stderr=errors,
                env={**os.environ, **(environment or {})},
            )
        except OSError as error:
            raise Failed(f"cannot start {arguments[0]}: {error.strerror}") from error
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode != 0:
            errors.seek(max(0, errors.seek(0, os.SEEK_END) - 1500))
            said = errors.read().decode(errors="replace").rstrip()
            raise Failed(f"{Path(arguments[0]).name} ended with status {process.returncode}:\n{said}")
    return Sample(seconds, usage.ru_maxrss * 1024 / 1e6)


@contextmanager
def listening(
    arguments: Arguments, environment: Mapping[str, str], errors: int | None = None
) -> Iterator[tuple[str, int]]:
    """The address and the process id of a server that was given --json."""
    whole = {**os.environ, **environment}
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=errors, env=whole, text=True) as server:
        try:
            said = ""
            for line in server.stdout or []:
                said += line
                if line.rstrip().endswith("}"):
                    break
            if '"url"' not in said:
                raise Failed(f"the server did not start: {said}")
            yield json.loads(said)["url"], server.pid
        finally:
            server.terminate()


@dataclass
class Contender:
    """One command to time. `prepare` runs before each timing, and `inspect` after the first, off the clock."""

    name: str
    arguments: Arguments
    output: Path | None = None
    environment: Mapping[str, str] | None = None
    prepare: Callable[[], object] = lambda: None
    inspect: Callable[[], str] = lambda: ""
    # The files that it writes, if their size is compared.
    results: Sequence[Path] = ()
    result_bytes: int = 0
    samples: list[Sample] = field(default_factory=list)
    note: str = ""
    failure: str | None = None

    def measure(self) -> None:
        try:
            self.prepare()
            self.samples.append(run(self.arguments, self.output, self.environment))
            if len(self.samples) == 1:
                self.result_bytes = sum(path.stat().st_size for path in self.results)
                self.note = f"{self.result_bytes / 1e6:.1f} MB" if self.results else self.inspect()
        except Failed as failure:
            self.failure = str(failure)

    @property
    def seconds(self) -> float:
        return statistics.median(sample.seconds for sample in self.samples)

    @property
    def megabytes(self) -> float:
        return max(sample.megabytes for sample in self.samples)


def measure_in_turn(contenders: Sequence[Contender], runs: int) -> None:
    """Taking turns spreads a passing disturbance of the machine over all contenders."""
    for number in range(1, runs + 1):
        for contender in contenders:
            if contender.failure is None:
                contender.measure()
                outcome = contender.failure or f"{contender.samples[-1].seconds:.2f} s"
                print(f"run {number} of {runs}: {contender.name}: {outcome}", file=sys.stderr)
