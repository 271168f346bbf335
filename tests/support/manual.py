"""The manual's examples, and a shell to run them in. tests/manual/test_pages.py sees that each one is used."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGES = ["README.md", *sorted(f"docs/{page.name}" for page in (ROOT / "docs").glob("*.md"))]
MODELWARD = [sys.executable, "-m", "controlplane.cli"]


def blocks_of(page):
    """Each fenced block that names a language, as (language, text). The others are diagrams and output."""
    return re.findall(r"^```(\w+)\n(.*?)^```", (ROOT / page).read_text(), re.DOTALL | re.MULTILINE)


def example(page, containing):
    (block,) = (text for _, text in blocks_of(page) if containing in text)
    return block


def examples(page, language):
    found = [text for each, text in blocks_of(page) if each == language]
    assert found, page
    return found


def run_shell(script, folder, programs=None, **variables):
    """Gives the output. The script has the manual's `api`, and `programs` gives the words that stand for others."""
    __tracebackhide__ = True
    (folder / "bin").mkdir(exist_ok=True)
    for name, words in {"modelward": MODELWARD, **(programs or {})}.items():
        (folder / "bin" / name).write_text(f'#!/bin/sh\nexec {shlex.join(map(str, words))} "$@"\n')
        (folder / "bin" / name).chmod(0o700)
    command = ["bash", "-euo", "pipefail", "-c", example("docs/api.md", "api() {") + script]
    environment = {"PATH": f"{folder}/bin:{os.environ['PATH']}", "HOME": folder, "PYTHONPATH": ROOT, **variables}
    environment = {name: str(value) for name, value in environment.items()}
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, f"{script}\n{done.stdout}{done.stderr}"
    return done.stdout
