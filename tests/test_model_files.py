"""Downloads of Google's .task files, from a loopback server."""

import functools
import hashlib
import http.server
import threading

import pytest

from gestlet import GestletError
from gestlet.tracking import model_files
from gestlet.tracking.model_files import HAND_MODEL, fetch_model


@pytest.fixture
def origin(tmp_path, monkeypatch):
    """A loopback server in the place of Google's."""
    (tmp_path / "v1").mkdir()
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.delenv("GESTLET_MODELS")
        monkeypatch.setenv("GESTLET_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(model_files, "ORIGIN", f"http://127.0.0.1:{server.server_port}/")
        monkeypatch.setitem(model_files.PUBLISHED, HAND_MODEL, ("v1/", hashlib.sha256(b"model").hexdigest()))
        yield tmp_path / "v1" / HAND_MODEL
        server.shutdown()


def test_a_model_is_downloaded_once(origin):
    origin.write_bytes(b"model")
    assert fetch_model(HAND_MODEL).read_bytes() == b"model"
    origin.unlink()
    assert fetch_model(HAND_MODEL).read_bytes() == b"model"


@pytest.mark.parametrize("served", [None, b"tampered"])
def test_a_failed_download_names_the_address_and_the_folder(origin, tmp_path, served):
    if served:
        origin.write_bytes(served)
    with pytest.raises(GestletError, match=rf"127.0.0.1:\d+/v1/{HAND_MODEL}.*cache/models.*GESTLET_MODELS"):
        fetch_model(HAND_MODEL)
    assert not list((tmp_path / "cache/models").iterdir())
