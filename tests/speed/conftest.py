import pytest

from tf1compat._speed.tuning.cache import Cache


@pytest.fixture
def said():
    return []


@pytest.fixture
def cache(tmp_path, monkeypatch, said):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    return Cache("machine", said.append)
