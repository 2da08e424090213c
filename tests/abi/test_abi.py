"""What was promised with ABI 1 still holds, and each check notices a breach.

Usage: test_abi.py MSPROF_HOST LIBMSPROF_SDK WITNESS_SO COMPILER...
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import promises

HOST, LIBRARY, WITNESS, *COMPILER = sys.argv[1:]
FROZEN = Path(__file__).resolve().parent / "1"
CURRENT = FROZEN.parents[2] / "sdk" / "include"
PROMISED = promises.read_headers(COMPILER, FROZEN / "include", 1)

# File, old text, new text, and what must then be reported.
BREACHES = [
    (
        "schema.h",
        'X (I32, mix_block_dim, "",',
        'X (I32, mixed_dim, "",',
        "column kernels.mix_block_dim is gone",
    ),
    (
        "schema.h",
        "X (I32, plane,",
        "X (I64, plane,",
        "column collective_tasks.plane was retyped",
    ),
    (
        "schema.h",
        'X (I64, launch_ns, "ns"',
        'X (I64, launch_ns, "us"',
        "column kernels.launch_ns has another unit",
    ),
    (
        "schema.h",
        '"instant,range',
        '"range,instant',
        "column markers.kind has another unit, label",
    ),
    (
        "schema.h",
        "T (PACKETS, packets,",
        "T (PACKETS, parcels,",
        "column packets.transfer is gone",
    ),
    (
        "results.h",
        "const char *subject;",
        "const char *topic, *subject;",
        "MspFinding.subject has moved",
    ),
    (
        "results.h",
        "uint32_t n_fields;",
        "uint32_t n_fields; uint32_t in_a_gap;",
        "MspNote changed before its end",
    ),
    (
        "results.h",
        "} MspExport;",
        "uint32_t extra;\n} MspExport;",
        "MspExport ends in padding",
    ),
    (
        "results.h",
        "MSP_STYLE_RATIO = 2",
        "MSP_STYLE_RATIO = 7",
        "MSP_STYLE_RATIO has another value",
    ),
    (
        "results.h",
        "MSP_NOTE_INFO = 0,",
        "MSP_NOTE_INFO = 0, MSP_NOTE_NEW = 99,",
        "MSP_NOTE_NEW is not hidden",
    ),
    (
        "types.h",
        "} MspField;",
        "const char *unit;\n} MspField;",
        "MspField has no size",
    ),
    (
        "types.h",
        "typedef uint32_t MspTextId;",
        "typedef int32_t MspTextId;",
        "MspTextId was retyped",
    ),
    ("types.h", "MSP_NO_ROW (-1)", "MSP_NO_ROW (-2)", "MSP_NO_ROW has another value"),
    (
        "plugin.h",
        "uint64_t (*row_count)",
        "int64_t (*row_count)",
        "MspHost.row_count was retyped",
    ),
    (
        "plugin.h",
        "/* The calls of a later",
        "void (*newer) (void); /*",
        "the call newer is not hidden",
    ),
    (
        "lib/stats.h",
        "double msp_mean (",
        "float msp_mean (",
        "msp_mean has another signature",
    ),
    ("lib/text.h", "msp_find_text", "msp_search_text", "msp_find_text"),
    (
        "lib/trees.h",
        "int32_t call_count;",
        "int64_t call_count;",
        "MspModuleTree.call_count was retyped",
    ),
    ("lib/memory.h", "#define MSP_MAX", "#define MSP_MOST", "MSP_MAX is gone"),
]

ADDITIONS = [
    ("lib/index.h", "size_t room_bytes;", "int other;"),
    ("schema.h", "X (I32, plane,", 'X (F64, newer, "", "") X (I32, plane,'),
    ("schema.h", '"instant,range', '"instant,range,newer'),
    ("schema.h", "MSP_MARKER_RANGE,", "MSP_MARKER_RANGE, MSP_MARKER_NEWER,"),
    (
        "plugin.h",
        "/* The calls of a later",
        "#if MSP_API_LEVEL >= 2\nvoid (*newer) (void);\n#endif\n/*",
    ),
    ("lib/stats.h", "double msp_mean (", "void msp_newer (void);\ndouble msp_mean ("),
]
LONGER_STRUCTS = [
    (file, f"}} {name};", f"const char *newer;\n}} {name};")
    for file, names in [
        ("types.h", "MspColumn"),
        ("plugin.h", "MspAnalyzer MspOption MspPlugin MspQuerySpec"),
        (
            "results.h",
            "MspChart MspColumnSpec MspExport MspFinding MspNote MspTableSpec",
        ),
    ]
    for name in names.split()
]


def differences(stored, actual, where="results"):
    """Where @actual says something else than @stored. It may have more keys."""
    if isinstance(stored, dict) and isinstance(actual, dict):
        pairs = [
            (key, value, actual.get(key, "(absent)")) for key, value in stored.items()
        ]
    elif (
        isinstance(stored, list)
        and isinstance(actual, list)
        and len(stored) == len(actual)
    ):
        pairs = [(index, *pair) for index, pair in enumerate(zip(stored, actual))]
    else:
        return [] if stored == actual else [f"{where}: {actual} instead of {stored}"]
    return [
        fault for key, *pair in pairs for fault in differences(*pair, f"{where}.{key}")
    ]


class AbiTest(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        self.scratch = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.scratch)

    def edited(self, folder, edits):
        copy = shutil.copytree(folder, self.scratch / "include")
        for file, old, new, *_ in edits:
            path = copy / "msprof" / file
            self.assertIn(old, path.read_text())
            path.write_text(path.read_text().replace(old, new, 1))
        return copy

    def rebuilt_witness(self, edits):
        headers = self.edited(FROZEN / "include", edits)
        plugin = headers / "witness.so"
        build = ["-shared", "-fPIC", f"-I{headers}", "-o", plugin, FROZEN / "witness.c"]
        subprocess.run([*COMPILER, *build], check=True)
        return plugin

    def witness_differences(self, plugin):
        output = self.scratch / "out"
        Path(shutil.copy(plugin, self.scratch)).chmod(0o755)
        options = [
            "--plugins",
            "witness,source,skipper",
            "--set",
            "witness.word=set",
            "--language",
            "en",
        ]
        run = subprocess.run(
            [
                HOST,
                "--plugin-path",
                self.scratch,
                *options,
                "-o",
                output,
                "--baseline",
                "base",
                "job",
            ],
            cwd=FROZEN / "input",
            env={
                **os.environ,
                "MSPROF_PLUGIN_PATH": "",
                "XDG_CONFIG_HOME": str(output),
                "XDG_DATA_HOME": str(output),
            },
            capture_output=True,
            check=False,
        )
        self.assertIn(run.returncode, (0, 4), run.stderr)
        report = json.loads((output / "report.json").read_text("utf-8"))
        report["diagnostics"] = [
            item
            for item in report["diagnostics"]
            if item["code"].startswith("witness.")
        ]
        report["tables"] = [
            item for item in report["tables"] if item["plugin"] in ("source", "witness")
        ]
        files = {path.name: path.read_text() for path in output.glob("witness/*")}
        actual = {"exit": run.returncode, "report": report, "files": files}
        return differences(json.loads((FROZEN / "results.json").read_text()), actual)

    def test_headers_keep_their_promises(self):
        self.assertEqual(promises.find_breaches(COMPILER, PROMISED, CURRENT, 1), [])

    def test_breaches_are_found(self):
        found = "\n".join(
            promises.find_breaches(
                COMPILER, PROMISED, self.edited(FROZEN / "include", BREACHES), 1
            )
        )
        self.assertEqual(
            [breach for breach in BREACHES if breach[3] not in found], [], found
        )

    def test_additions_are_no_breach(self):
        grown = self.edited(FROZEN / "include", ADDITIONS + LONGER_STRUCTS)
        self.assertEqual(promises.find_breaches(COMPILER, PROMISED, grown, 1), [])

    def test_library_has_each_promised_function(self):
        symbols = subprocess.check_output(
            ["nm", "--defined-only", LIBRARY], text=True
        ).split()
        inline = [
            name
            for _, name in promises.PROTOTYPE.findall(PROMISED.library)
            if f"\n{name} (" in PROMISED.library
        ]
        names = {
            name for _, name in promises.PROTOTYPE.findall(PROMISED.library)
        } - set(inline)
        self.assertLessEqual({"msp_alloc", "msp_format", "msp_view_kernels"}, names)
        self.assertEqual(names - set(symbols), set())

    def test_frozen_plugin_gives_the_stored_results(self):
        self.assertEqual(self.witness_differences(WITNESS), [])

    def test_longer_structs_give_them_too(self):
        self.assertEqual(
            self.witness_differences(self.rebuilt_witness(LONGER_STRUCTS)),
            [],
        )

    def test_another_layout_does_not(self):
        swap = [
            ("plugin.h", "int32_t capture;", "int32_t rank;"),
            ("plugin.h", "int32_t rank;    ", "int32_t capture;"),
        ]
        self.assertIn(
            "evidence.rank",
            "".join(self.witness_differences(self.rebuilt_witness(swap))),
        )


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
