"""How long the workbench takes to answer someone who is editing, idle and while a build runs."""

import base64
import json
import math
import random
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from decimal import Decimal
from http.client import HTTPConnection
from pathlib import Path
from typing import Any
from urllib.parse import urlencode, urlsplit

from measure import Contender, Failed, Sample, listening
from project import Project

ROUNDS = 100
SAVE, SEARCH, LEVEL, SWITCH = "save a fact", "search", "open a tree level", "a switch with its preview"
PRICE, ITEM = "save a price", "read an item"
PERCENTILE = 95


class Client:
    def __init__(self, url: str, edition: str) -> None:
        self.connection, self.edition = HTTPConnection(urlsplit(url).netloc, timeout=300), edition

    def get(self, path: str, **query: object) -> Any:
        return self.send("GET", f"{path}?{urlencode(query)}", None)

    def look(self, path: str, **query: object) -> Any:
        return self.get(path, edition=self.edition, **query)

    def post(self, path: str, **body: object) -> Any:
        return self.send("POST", path, json.dumps(body))

    def send(self, method: str, path: str, body: str | None) -> Any:
        self.connection.request(method, path, body, {"Content-Type": "application/json"})
        response = self.connection.getresponse()
        answer = response.read()
        if response.status != 200:
            raise Failed(f"{method} {path} answered {response.status}: {answer[:1000].decode(errors='replace')}")
        return json.loads(answer)


class Analyst:
    """Works through listings of the longest level. Each timed request comes right after an edit."""

    def __init__(self, client: Client) -> None:
        self.client, self.chance = client, random.Random(8)
        self.times: dict[str, list[float]] = defaultdict(list)
        self.section, self.total = self.longest_level()
        self.changes: list[int] = []

    def longest_level(self) -> tuple[str, int]:
        tops = self.client.look("/api/outline")["children"]
        below = [child for top in tops for child in self.client.look("/api/outline", parent=top["item"])["children"]]
        longest = max(tops + below, key=lambda node: int(node["children"]))
        return longest["item"], longest["children"]

    def work(self) -> None:
        for number in range(ROUNDS):
            page = self.level(offset=self.chance.randrange(self.total))["children"]
            printed = [node for node in page if node["name"] and not node["left_out"] and node["as"] == "full"]
            if not printed:
                continue
            node = self.chance.choice(printed)
            self.rename(node)
            self.reprice(node)
            self.search(node)
            (self.arrange if number % 2 else self.rename)(node)
            self.reopen(node)
            self.undo(1)
            self.switch(node)
            self.undo(len(self.changes))

    def level(self, **window: object) -> Any:
        return self.client.look("/api/outline", parent=self.section, **window)

    def rename(self, node: Any) -> None:
        row = {"table": "facts", "item": node["item"], "type": "name", "seq": 1, "part": "value"}
        edit = {"do": "set", "row": row, "cells": {"value": f"{node['name']} {len(self.changes)}"}}
        version = self.client.get("/api/suppressions", limit=0)["version"]
        saved = self.timed(SAVE, lambda: self.client.post("/api/changes", operations=[edit], **{"from": version}))
        self.changes.append(saved["change"])

    def reprice(self, node: Any) -> None:
        """Adds 1 to a price of the listing's first product, which it reads before and after as the editor does."""
        details = self.read(node["item"])
        while details["children"]["items"]:
            details = self.read(details["children"]["items"][0]["id"])
        prices = [row for row in details["rows"] if row["row"]["table"] == "prices" and row["cells"]]
        if not prices:
            return
        price = self.chance.choice(prices)
        amount = Decimal(price["cells"]["amount"]) + 1
        edit = {"do": "set", "row": price["row"], "cells": {"amount": f"{amount:.4f}"}}
        body = {"from": details["version"], "operations": [edit], "ask": True}
        self.changes.append(self.timed(PRICE, lambda: self.client.post("/api/changes", **body))["change"])
        after = next(row for row in self.read(price["row"]["item"])["rows"] if row["row"] == price["row"])
        if Decimal(after["cells"]["amount"]) != amount:
            raise Failed(f"the {price['title']} was not saved")

    def read(self, item: str) -> Any:
        return self.timed(ITEM, lambda: self.client.get("/api/item", id=item))

    def arrange(self, node: Any) -> None:
        change = {"do": "exclude", "item": node["item"], "parent": self.section}
        self.changes.append(self.client.post("/api/outline/changes", change=change)["change"])

    def undo(self, count: int) -> None:
        for _ in range(count):
            self.client.post(f"/api/changes/{self.changes.pop()}/undo")

    def search(self, node: Any) -> None:
        text = node["name"][: self.chance.randint(3, 12)]
        if not self.timed(SEARCH, lambda: self.client.get("/api/items", text=text, limit=50))["items"]:
            raise Failed(f"the search for `{text}` found nothing")

    def reopen(self, node: Any) -> None:
        level = self.timed(LEVEL, lambda: self.level(around=node["item"]))
        if node["item"] not in [child["item"] for child in level["children"]]:
            raise Failed(f"the level lacks {node['item']}")

    def switch(self, node: Any) -> None:
        """The clock covers all that the screen asks for: the change, the switches again, and the picture."""
        client, item = self.client, node["item"]
        before = client.look("/api/listing", item=item)["png"]
        switches = client.look("/api/listing/switches", item=item)["switches"]
        fields = [it for it in switches if "field" in it["target"] and it["on"] and not it["is_empty"]]
        target = self.chance.choice(fields)["target"] if fields else {"fact": {"type": "name", "seq": 1}}

        def flip() -> Any:
            saved = client.post("/api/suppressions", edition=client.edition, item=item, target=target, confirm=True)
            self.changes.append(saved["change"])
            client.look("/api/listing/switches", item=item)
            return client.look("/api/listing", item=item)["png"]

        after = self.timed(SWITCH, flip)
        if after == before or not base64.b64decode(after).startswith(b"\x89PNG"):
            raise Failed(f"the preview of {item} does not show its switch")

    def timed(self, name: str, request: Callable[[], Any]) -> Any:
        start = time.perf_counter()
        answer = request()
        self.times[name].append(time.perf_counter() - start)
        return answer


@contextmanager
def serving(project: Project) -> Iterator[tuple[str, int]]:
    """The address and the process id of a server."""
    project.run("load")
    with listening(project.command("--json", "serve", "--listen", "127.0.0.1:0"), project.environment) as server:
        yield server


@contextmanager
def building(project: Project) -> Iterator[None]:
    """Builds an edition with its PDF, on all cores, again and again."""
    done, failures = threading.Event(), []

    def build() -> None:
        try:
            while not done.is_set():
                project.run("build", "--force", "--edition", project.edition)
        except Failed as failure:
            failures.append(failure)

    builder = threading.Thread(target=build)
    builder.start()
    try:
        yield
    finally:
        done.set()
        builder.join()
    if failures:
        raise failures[0]


@dataclass
class Sessions:
    """One session gives a figure for each kind of request."""

    project: Project
    is_building: bool
    results: list[tuple[dict[str, list[float]], float]] = field(default_factory=list)

    def result(self, number: int) -> tuple[dict[str, list[float]], float]:
        if number == len(self.results):
            with serving(self.project) as (url, process):
                analyst = Analyst(Client(url, self.project.edition))
                if self.is_building:
                    with building(self.project):
                        analyst.work()
                else:
                    analyst.work()
                self.results.append((analyst.times, peak_megabytes(process)))
        return self.results[number]


def peak_megabytes(process: int) -> float:
    lines = Path(f"/proc/{process}/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith("VmHWM")) * 1024 / 1e6


class Latency(Contender):
    """Its time is the 95th percentile of a session's requests."""

    def __init__(self, request: str, sessions: Sessions) -> None:
        super().__init__(f"{request}, p{PERCENTILE}{', while a build runs' if sessions.is_building else ''}", [])
        self.request, self.sessions = request, sessions

    def measure(self) -> None:
        try:
            times, megabytes = self.sessions.result(len(self.samples))
        except (Failed, OSError) as failure:
            self.failure = str(failure)
            return
        own = sorted(times[self.request])
        if not own:
            self.failure = "the project has nothing to try it on"
            return
        self.samples.append(Sample(own[math.ceil(len(own) * PERCENTILE / 100) - 1], megabytes))
        self.note = f"{len(own)} times: median {1000 * own[len(own) // 2]:.0f} ms, slowest {1000 * own[-1]:.0f} ms"


def contenders(project: Project) -> list[Contender]:
    both = [Sessions(project, is_building) for is_building in (False, True)]
    requests = (SAVE, PRICE, ITEM, SEARCH, LEVEL, SWITCH)
    return [Latency(request, sessions) for sessions in both for request in requests]
