"""The names that scripts rely on are all still there.

Usage: surface.py MSPROF_HOST MSPROF_SAMPLE surface|reported|--freeze

The first two check the list of that name. --freeze adds today's names to both, and never takes
one out.
"""

from __future__ import annotations

import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from programs import ask
from reported import list_reported

ROOT = Path(__file__).resolve().parents[2]
# Its keys are names of chips, and so shipped values.
DATA_SECTIONS = {"chips"}
# Below `advisor.env-vars.variables` and its like lie shipped values too.
MAX_KEY_DOTS = 2


def find(pattern: str, text: str) -> list[str]:
    return re.findall(pattern, text, re.MULTILINE)


def list_flags(command: str, help_text: str) -> list[str]:
    """A flag that takes a value ends in `=`."""
    long = find(r"^  (?:-\w, )?(--[\w-]+=?)", help_text)
    short = find(r"^  (-\w), ", help_text) + find(r"  Or (-\w+):", help_text)
    return [f"flag {command} {flag}" for flag in long + short]


def list_command(host: str, command: str) -> Iterator[str]:
    text = ask(host, command, "--help")
    yield f"command {command}"
    yield from list_flags(command, text)
    for parts in find(rf"^  msprof-host {command} ([a-z]+(?:\|[a-z]+)+) ", text):
        for part in parts.split("|"):
            own_text = ask(host, command, part, "--help")
            yield f"command {command} {part}"
            if own_text != text:
                yield from list_flags(f"{command} {part}", own_text)


def list_command_line(host: str) -> Iterator[str]:
    text = ask(host, "--help")
    yield "exit-codes " + " ".join(find(r"^  (\d+)  ", text))
    for command in find(r"^Commands.*: (.*)", text)[0].split(", "):
        yield from list_command(host, command)


def list_leaves(path: str, value: object) -> Iterator[str]:
    if not isinstance(value, dict) or path.count(".") == MAX_KEY_DOTS:
        yield path
        return
    for key, item in value.items():
        yield from list_leaves(f"{path}.{key}", item)


def list_settings(listing: str) -> Iterator[str]:
    yield from find(r"^  --set (\S+?)=", listing)
    for path in ROOT.glob("config/*.json"):
        if path.stem not in DATA_SECTIONS:
            yield from list_leaves(path.stem, json.loads(path.read_bytes()))


def list_findings(text_ids: set[str], analyzers: list[str]) -> Iterator[str]:
    """Most have a title in the catalogue; the others put theirs together in code."""
    sources = "".join(path.read_text("utf-8") for path in ROOT.glob("plugins/**/*.c"))
    titled = r"^(\w+\.[\w-]+)\.(?:(?:.*\.)?title$|claim)"
    for name in find(titled, "\n".join(text_ids)) + find(r'\.id = "(.*?)"', sources):
        is_chart = f"chart.{name}.title" in text_ids and f"{name}.title" not in text_ids
        if name.split(".")[0] in [*analyzers, "monitor"] and not is_chart:
            yield name
    for path in ROOT.glob("config/rules/*.json"):
        for rule in json.loads(path.read_bytes())["rules"]:
            yield f"advisor.{rule['id']}"


def list_surface(host: str) -> set[str]:
    listing = ask(host, "plugin", "list")
    analyzers = find(r"^([a-z][\w-]*) \d", listing)
    text_ids = {
        text_id
        for path in ROOT.glob("config/messages/en/*.json")
        for text_id in json.loads(path.read_bytes())
    }
    codes = find(r"^(?:diagnostic|error)\.(.*)", "\n".join(text_ids))
    return {
        *list_command_line(host),
        *(f"analyzer {name}" for name in analyzers),
        *(f"setting {key}" for key in list_settings(listing)),
        *(f"finding {name}" for name in list_findings(text_ids, analyzers)),
        *(f"diagnostic {code}" for code in codes),
    }


def list_file(name: str) -> Path:
    return ROOT / "tests" / "abi" / f"{name}.txt"


def read_list(name: str) -> set[str]:
    return set(list_file(name).read_text("utf-8").splitlines())


def main() -> int:
    host, sample, wanted = sys.argv[1:]
    listers = {
        "surface": lambda: list_surface(host),
        "reported": lambda: list_reported(host, sample),
    }
    if wanted == "--freeze":
        for name, list_today in listers.items():
            lines = sorted(read_list(name) | list_today())
            list_file(name).write_text("\n".join(lines) + "\n", "utf-8")
        return 0
    frozen, today = read_list(wanted), listers[wanted]()
    for name in sorted(frozen - today):
        print(f"Promised in {wanted}.txt, and gone: {name}", file=sys.stderr)
    return 0 if frozen and frozen <= today else 1


if __name__ == "__main__":
    sys.exit(main())
