import shutil

import pytest

import treegen
from treegen.tree.graph import from_graph


@pytest.fixture(scope="session")
def textbook(example_data):
    return lambda name: from_graph(treegen.build(example_data / f"{name}.csv", algorithm="id3"))


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if program is None:
        pytest.skip("chromium is not on the PATH")
    with playwright.sync_playwright() as driver:
        launched = driver.chromium.launch(executable_path=program)
        yield launched
        launched.close()
