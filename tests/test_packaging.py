"""Installs the package as users do, and runs it from another folder."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from treegen.targets.registry import NAMES

PROJECT = Path(__file__).parent.parent
pytestmark = pytest.mark.slow


def run(*command, cwd=None):
    result = subprocess.run(command, cwd=cwd, capture_output=True, encoding="utf-8")
    assert result.returncode == 0, result.stdout + result.stderr
    return result


def wheel_from_sdist(folder):
    pytest.importorskip("build")
    run(sys.executable, "-m", "build", "--outdir", folder / "dist", PROJECT)
    return next((folder / "dist").glob("*.whl"))


def git_url(folder):
    if not (PROJECT / ".git").exists():
        pytest.skip("this is not a git checkout")
    return f"git+{PROJECT.as_uri()}"


@pytest.mark.parametrize("package", [wheel_from_sdist, git_url])
def test_an_install_without_extras_writes_every_target(package, example_data, tmp_path):
    if not (shutil.which("javac") and shutil.which("dot")):
        pytest.skip("needs javac and dot")
    run(sys.executable, "-m", "venv", tmp_path / "venv")
    run(tmp_path / "venv/bin/pip", "install", "-q", package(tmp_path))
    build = tmp_path / "venv/bin/treegen", "build", example_data / "penguins.csv"
    run(*build, "-t", ",".join(NAMES), "-o", "all/", cwd=tmp_path)
    assert len(list((tmp_path / "all").iterdir())) == len(NAMES)
    checked = "--algorithm id3 -t python -t java -t sql -t dot -o out/ --verify"
    assert run(*build, *checked.split(), cwd=tmp_path).stderr.count("match the tree") == 3
