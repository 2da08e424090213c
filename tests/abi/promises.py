"""Holds a folder of SDK headers to a frozen one.

Everything that is checked is read from the frozen headers, so there is no list to keep.
"""

from __future__ import annotations

import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

# A plugin has its own copy of the helper library, so these are promised only to source code.
LIBRARY_FOLDER = "/msprof/lib/"
MAY_GROW = {"MSP_NEWEST_API_LEVEL", "MSP_CLASS_COUNT"}
PRIVATE_MEMBERS = {"MspIndex": {"slots", "slot_count", "chunks", "room_bytes"}}
# How the schema is spelt. What it says is compared instead.
SCHEMA_MACRO = re.compile(r"MSP_\w+_COLUMNS|MSP_TABLES|MSP_VIEW\w*")

PROBE = """#include <msprof/sdk.h>
#define COLUMN(type, name, detail, description) @column name type detail
#define TABLE(ID, name, Type, description) @table name MSP_##ID##_COLUMNS (COLUMN)
@schema MSP_TABLES (TABLE)
"""
STRUCT = re.compile(
    r"^(?:typedef )?struct (\w*) ?\{(\n.*?)^\} ?(\w*);", re.DOTALL | re.MULTILINE
)
NESTED = re.compile(r"(?:struct|union) ?\{[^{}]*\}")
PROTOTYPE = re.compile(
    r"(?:(?<=[;}])|^)\s*(?:static inline\s+)?([\w *]+\s*\b(msp_\w+) \([^;{]*?\))\s*[;{]",
    re.MULTILINE,
)


@dataclass
class Headers:
    """What a plugin of one API level sees."""

    abi: str
    library: str
    macros: dict[str, str]
    columns: dict[str, tuple[str, str]]  # `table.column` -> type, detail


def run_compiler(command: list[str], source: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        [*command, "-x", "c", "-"],
        input=source,
        text=True,
        capture_output=True,
        check=False,
    )


def read_columns(expansion: str) -> dict[str, tuple[str, str]]:
    columns = {}
    for table in expansion.split("@table")[1:]:
        for name, kind, detail in re.findall(r'@column (\w+) (\w+) "(.*?)"', table):
            columns[f"{table.split()[0]}.{name}"] = (kind, detail)
    return columns


def read_headers(compiler: list[str], folder: Path, level: int) -> Headers:
    run = run_compiler(
        [*compiler, "-E", "-dD", f"-DMSP_API_LEVEL={level}", f"-I{folder}"], PROBE
    )
    run.check_returncode()
    code, schema = run.stdout.split("@schema")
    headers = Headers("", "", {}, read_columns(re.sub(r"\n# .*\n", " ", schema)))
    path = ""
    for line in code.splitlines():
        marker = re.match(r'# \d+ "(.*)"', line)
        macro = re.match(r"#define (MSP_\w+)(.*)", line)
        if marker:
            path = marker[1]
        elif not path.startswith(f"{folder}/"):
            continue
        elif macro:
            headers.macros[macro[1]] = macro[2]
        elif not line.startswith("#") and LIBRARY_FOLDER in path:
            headers.library += line + "\n"
        elif not line.startswith("#"):
            headers.abi += line + "\n"
    return headers


def list_structs(code: str) -> dict[str, str]:
    """Each struct's body. The views come from a macro, on one line, and are not among them."""
    return {name or tag: body for tag, body, name in STRUCT.findall(code)}


def list_members(body: str) -> list[str]:
    declarations = NESTED.sub("nested", body).split(";")[:-1]
    return [
        re.search(r"\(\*(\w+)\)|(\w+)\s*$", item).expand(r"\1\2")
        for item in declarations
    ]


def list_enums(code: str) -> list[str]:
    return re.findall(r"enum \{(.*?)\}", code, re.DOTALL)


def list_constants(code: str) -> list[str]:
    return [name for body in list_enums(code) for name in re.findall(r"MSP_\w+", body)]


def require(condition: str, complaint: str) -> str:
    return f'_Static_assert ({condition}, "{complaint}");'


def assert_struct(name: str, body: str, is_abi: bool) -> list[str]:
    """Compares it with a twin that has the frozen members."""
    twin = f"struct frozen_{name}"
    lines = [f"{twin} {{{body}}};"]
    private = PRIVATE_MEMBERS.get(name, set())
    members = [member for member in list_members(body) if member not in private]
    for member in members:
        now, then = f"(({name} *)0)->{member}", f"(({twin} *)0)->{member}"
        is_nested = re.search(rf"\}}\s*{member};", body)
        same_type = (
            f"__builtin_types_compatible_p (__typeof__ ({now}), __typeof__ ({then}))"
        )
        lines.append(
            require(
                f"sizeof {now} == sizeof {then}" if is_nested else same_type,
                f"{name}.{member} was retyped",
            )
        )
        if is_abi:
            lines.append(
                require(
                    f"offsetof ({name}, {member}) == offsetof ({twin}, {member})",
                    f"{name}.{member} has moved",
                )
            )
    if is_abi and members[0] != "struct_size" and name != "MspColumnSpec":
        lines.append(
            require(
                f"sizeof ({name}) == sizeof ({twin})",
                f"{name} has no size, and must not grow",
            )
        )
    return lines


def assert_no_tail_padding(name: str, body: str) -> str:
    """A member added in the padding would not change the size, and would read as garbage."""
    last = list_members(body)[-1]
    return require(
        f"offsetof ({name}, {last}) + sizeof (({name} *)0)->{last} == sizeof ({name})",
        f"{name} ends in padding; fill it with a reserved member",
    )


def assertions(frozen: Headers, current: Headers) -> str:
    code = frozen.abi + frozen.library
    lines = ["#include <msprof/sdk.h>"]
    for base, name in re.findall(r"^typedef (\w+) (\w+);", code, re.MULTILINE):
        is_same = f"__builtin_types_compatible_p ({name}, {base})"
        lines.append(require(is_same, f"{name} was retyped"))
    for part in (frozen.abi, frozen.library):
        for name, body in list_structs(part).items():
            lines += assert_struct(name, body, part is frozen.abi)
    lines += [
        assert_no_tail_padding(*struct) for struct in list_structs(current.abi).items()
    ]
    lines += [
        "enum {" + body.replace("MSP_", "FROZEN_MSP_") + "};"
        for body in list_enums(code)
    ]
    for name in list_constants(code):
        if name not in MAY_GROW:
            lines.append(
                require(
                    f"(int){name} == (int)FROZEN_{name}", f"{name} has another value"
                )
            )
    for prototype, name in PROTOTYPE.findall(code):
        twin = re.sub(rf"\b{name} \(", f"frozen_{name} (", prototype)
        lines.append(f"{twin};")
        lines.append(
            require(
                f"__builtin_types_compatible_p (__typeof__ ({name}), __typeof__ (frozen_{name}))",
                f"{name} has another signature",
            )
        )
    return "\n".join(lines)


def compare_macros(frozen: Headers, current: Headers) -> list[str]:
    faults = []
    for name, text in frozen.macros.items():
        if SCHEMA_MACRO.fullmatch(name) or name in MAY_GROW:
            continue
        if name not in current.macros:
            faults.append(f"{name} is gone")
        elif not text.startswith("(") and text != current.macros[name]:
            faults.append(f"{name} has another value")
    return faults


def compare_columns(frozen: Headers, current: Headers) -> list[str]:
    faults = []
    for name, (kind, detail) in frozen.columns.items():
        new_kind, new_detail = current.columns.get(name, (None, ""))
        if new_kind is None:
            faults.append(f"column {name} is gone")
        elif new_kind != kind:
            faults.append(f"column {name} was retyped")
        elif new_detail != detail and not (
            kind == "ENUM" and new_detail.startswith(f"{detail},")
        ):
            faults.append(f"column {name} has another unit, label or target")
    return faults


def compare_growth(frozen: Headers, current: Headers) -> list[str]:
    """Members come only at the end, and a later level's calls and constants stay hidden."""
    structs = list_structs(current.abi)
    faults = []
    for name, body in list_structs(frozen.abi).items():
        then, now = list_members(body), list_members(structs.get(name, ""))
        if now[: len(then)] != then:
            faults.append(f"{name} changed before its end")
        elif name == "MspHost":
            faults += [f"the call {call} is not hidden" for call in now[len(then) :]]
    labels = {
        label.upper()
        for _, detail in current.columns.values()
        for label in detail.split(",")
    }
    for name in sorted(
        set(list_constants(current.abi)) - set(list_constants(frozen.abi))
    ):
        if not any(name.endswith(f"_{label}") for label in labels):
            faults.append(f"the constant {name} is not hidden")
    return faults


def find_breaches(
    compiler: list[str], frozen: Headers, folder: Path, level: int
) -> list[str]:
    """How the headers in @folder break what @frozen promised to plugins of @level."""
    current = read_headers(compiler, folder, level)
    options = [
        "-std=c11",
        "-fsyntax-only",
        "-Werror",
        f"-DMSP_API_LEVEL={level}",
        f"-I{folder}",
    ]
    if run_compiler([*compiler, "-E", "-P"], "__clang__").stdout.strip() == "1":
        options.append("-ferror-limit=0")
    run = run_compiler([*compiler, *options], assertions(frozen, current))
    errors = [line for line in run.stderr.splitlines() if "error" in line] or [
        run.stderr
    ]
    return [
        *compare_macros(frozen, current),
        *compare_columns(frozen, current),
        *compare_growth(frozen, current),
        *(errors if run.returncode != 0 else []),
    ]
