import logging

import pytest

from tests.tables.samples import dataset_of
from treegen.messages import TreegenError


@pytest.fixture
def save(tmp_path):
    def save(content, name="table.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def read(save):
    """The dataset in some text or bytes."""
    return lambda content, name="table.csv", **options: dataset_of(save(content, name), **options)


@pytest.fixture
def refusal(read):
    def refusal(content, name="table.csv", **options):
        with pytest.raises(TreegenError) as caught:
            read(content, name, **options)
        return str(caught.value)

    return refusal


@pytest.fixture
def notes(caplog):
    caplog.set_level(logging.INFO, "treegen")
    return caplog
