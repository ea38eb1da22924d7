import gc

import pytest

from treegen.garbage import collection_paused


@pytest.mark.parametrize("enabled", [True, False])
def test_the_collector_is_left_as_it_was(enabled):
    frozen = gc.get_freeze_count()
    if not enabled:
        gc.disable()
    with collection_paused():
        _made = [[] for _ in range(200_000)]
        assert not gc.isenabled()
    state = gc.isenabled(), gc.get_freeze_count()
    gc.enable()
    assert state == (enabled, frozen)
