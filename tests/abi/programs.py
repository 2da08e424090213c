"""Runs the built programs without the user's configuration, plugins and locale."""

from __future__ import annotations

import json
import os
import subprocess
import tempfile
from pathlib import Path

NOWHERE = Path("/nonexistent")


def ask(program: str, *arguments: str | Path, config_home: Path = NOWHERE) -> str:
    """Its standard output. It must succeed."""
    environment = {
        **os.environ,
        "XDG_CONFIG_HOME": str(config_home),
        "XDG_DATA_HOME": str(NOWHERE),
        "MSPROF_PLUGIN_PATH": "",
        "LC_ALL": "C",
    }
    run = subprocess.run([program, *arguments], env=environment, capture_output=True, check=False)
    if run.returncode != 0:
        raise RuntimeError(f"{run.args} exited with {run.returncode}:\n{run.stderr.decode()}")
    return run.stdout.decode()


def analyse(host: str, *arguments: str | Path, config_home: Path = NOWHERE) -> dict:
    """The run's report.json."""
    with tempfile.TemporaryDirectory() as output:
        ask(host, "--format=json", "-o", output, *arguments, config_home=config_home)
        return json.loads(Path(output, "report.json").read_bytes())
