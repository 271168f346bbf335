"""The sdist, and the wheel that is built from it."""

import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

from controlplane.sandbox.process import Process
from tests.deployment.manual import first_token

DATA = "controlplane/_data"


def build(target, source, folder):
    command = [sys.executable, "-m", "hatchling", "build", "--target", target, "--directory", folder]
    subprocess.run(command, cwd=source, check=True, capture_output=True, timeout=300)
    return next(folder.glob("*.whl" if target == "wheel" else "*.tar.gz"))


def files_in(folder):
    return {each.relative_to(folder) for each in folder.rglob("*") if each.is_file() and each.suffix != ".pyc"}


def test_the_wheel_holds_every_file_serves_pages_and_writes_nothing_into_itself(tmp_path):
    places = {"apps": "", "controlplane": "", "templates": DATA, "static": DATA}
    wanted = {Path(place, folder, file) for folder, place in places.items() for file in files_in(Path(folder))}
    shutil.unpack_archive(build("sdist", Path.cwd(), tmp_path), tmp_path / "source")
    site = tmp_path / "site-packages"
    with zipfile.ZipFile(build("wheel", next((tmp_path / "source").iterdir()), tmp_path)) as wheel:
        wheel.extractall(site)
    assert wanted - files_in(site) == set()

    before = {each: (site / each).stat().st_mtime_ns for each in files_in(site)}
    home, password = tmp_path / "home", "correct horse battery staple"
    home.mkdir()
    variables = {"PYTHONPATH": site, "HOME": home, "MODELWARD_ADMIN_PASSWORD": password, "PATH": os.environ["PATH"]}
    command = [sys.executable, "-m", "controlplane.cli", "serve", "--port", "0"]
    server = Process("serve", command, log=tmp_path / "serve.log", cwd=home, env=variables)
    try:
        server.wait_until(lambda: "Modelward is at" in server.log.read_text())
        assert first_token(re.search(r"is at (\S+)", server.log.read_text())[1], password)
    finally:
        server.stop()
    assert {each: (site / each).stat().st_mtime_ns for each in files_in(site)} == before
    assert list(home.rglob("modelward.sqlite3"))
