"""The editor's server answers only its own page, and outlives any request."""

import contextlib
import http.client
import json
import os
import random
import socket
import time
from pathlib import Path
from urllib.error import HTTPError
from urllib.parse import urlsplit

import pytest
from reviewing import Editor


@pytest.fixture(scope="module")
def placed(cli, cut, atlas, tmp_path_factory):
    out = tmp_path_factory.mktemp("served")
    cli("place", cut("--count", 1, "--pixel-size", 60).folder, "--atlas", atlas, "--out", out)
    return out


@pytest.fixture(scope="module")
def editor(program, placed):
    with Editor(program, placed) as running:
        yield running


def request(editor, target, method="GET", body=None, **headers):
    connection = http.client.HTTPConnection(urlsplit(editor.address).netloc, timeout=60)
    connection.request(method, target.format(editor.token), body, headers)
    response = connection.getresponse()
    return response.status, response.read(), response.getheader("Location")


def test_it_listens_on_the_loopback_alone_and_shares_its_port_with_no_one(editor, cli, placed):
    port = urlsplit(editor.address).port
    tables = "".join(
        Path(f"/proc/net/{name}").read_text()
        for name in ("tcp", "tcp6")
        if Path(f"/proc/net/{name}").exists()
    )
    rows = (line.split() for line in tables.splitlines())
    listening = [row[1] for row in rows if row[1].endswith(f":{port:04X}") and row[3] == "0A"]
    assert listening == [f"0100007F:{port:04X}"]
    assert "--port" in cli("review", placed, "--no-browser", "--port", port, status=2).stderr


@pytest.mark.parametrize("method, path", [("GET", "/"), ("GET", "/tile"), ("POST", "/finish")])
def test_each_request_needs_the_token_and_our_own_origin(editor, method, path):
    port = urlsplit(editor.address).port
    for query in ("", "?token=", f"?token={editor.token[:-1]}", f"?token={editor.token}0"):
        assert request(editor, path + query, method)[0] == 403
    foreign = [{"Host": host} for host in ("example.org", f"127.0.0.1.example.org:{port}", "")]
    origins = "http://example.org", "null", f"http://127.0.0.1:{port + 1}"
    for headers in (*foreign, *({"Origin": origin} for origin in origins)):
        status, body, _ = request(editor, path + "?token={}", method, **headers)
        assert status == 403 and editor.token.encode() not in body
    assert editor.news()["sections"]


def test_the_near_end_of_a_tunnel_may_have_another_port(editor):
    headers = {"Host": "localhost:9", "Origin": "http://localhost:9"}
    assert request(editor, "/?token={}", **headers)[0] == 200


def test_no_file_is_served_by_its_name(editor, placed):
    (picture,) = placed.glob("*.jpg")
    for path in ("/placement.json", f"/{picture.name}", f"/../{placed.name}/sections.csv", picture):
        assert request(editor, f"{path}?token={{}}")[0] == 404
    with pytest.raises(HTTPError, match="409"):
        editor.fetch("picture", section=str(picture))


def test_bad_requests_get_an_error_and_change_nothing(editor, placed):
    (section,) = editor.news()["sections"]
    nested = b"[" * 200_000 + b"]" * 200_000
    for body in (b"", b"{", b"[]", b'{"do": "fly"}', b"\xff", nested, b'{"do": ' + nested + b"}"):
        assert request(editor, "/edit?token={}", "POST", body)[0] == 400
    assert request(editor, "/edit?token={}", "POST", b" " * (1 << 20) + b"{}")[0] == 413
    orders = [
        {"do": "hold", "depth_um": -5},
        {"do": "hold", "tilt_ml_deg": 80},
        {"do": "hold", "rotation_deg": "left"},
        {"do": "pin", "from": [1e300, 0], "to": [5, 5]},
        {"do": "pin", "from": [5, 5], "to": [-5, 5]},
        {"do": "move pin", "landmark": 0},
        {"do": "paint", "brush": "damage", "radius": -1, "points": [[1, 1]]},
        {"do": "paint", "brush": "damage", "radius": 1, "points": []},
        {"do": "divide", "loop": [[0, 0]], "onlyThis": False},
        {"do": "divide", "loop": [[0, 0], [1, 0], [0, 1]], "onlyThis": True},
        {"do": "renumber", "numbers": [1, 2]},
        {"do": "side", "side": "up"},
        {"do": "undo"},
    ]
    for order in orders:
        with pytest.raises(HTTPError, match="400"):
            editor.edit(section, **order)
    white = [[0, [255, 255, 255], 0, 255]]
    for tile, lamps in (
        ([40, 0, 0], white),
        ([0, 999_999, 0], white),
        ([0, 0, 0], [[9, *white[0][1:]]]),
    ):
        with pytest.raises(HTTPError, match="400"):
            editor.fetch("tile", section=section["id"], tile=tile, lamps=lamps)
    for ranges in ("5-9", "99999999-", "9-5", "-0", ",".join(["0-"] * 2500), "9" * 8000 + "-"):
        with contextlib.suppress(http.client.HTTPException, ConnectionError):
            assert request(editor, "/?token={}", Range=f"bytes={ranges}")[0] >= 400
    rng = random.Random(1)
    for _ in range(20):
        with socket.create_connection(("127.0.0.1", urlsplit(editor.address).port)) as raw:
            raw.sendall(
                rng.choice([b"", b"GET /", b"POST /edit HTTP/1.1\r\n"]) + rng.randbytes(300)
            )
    assert editor.news()["sections"] == [section]
    assert not (placed / "edits.json").exists()


def test_the_browser_gets_an_address_that_works_once(review, placed, tmp_path):
    opener = tmp_path / "xdg-open"
    opener.write_text('#!/bin/sh\necho "$1" > "$0.part" && mv "$0.part" "$0.called"\n')
    opener.chmod(0o755)
    editor = review(placed, "--port", 0, env=os.environ | {"PATH": f"{tmp_path}:{os.defpath}"})
    deadline = time.monotonic() + 60
    while not (called := tmp_path / "xdg-open.called").exists() and time.monotonic() < deadline:
        time.sleep(0.05)
    given = called.read_text().strip()
    assert given.startswith(editor.origin) and editor.token not in given
    target = given.removeprefix(editor.origin)
    assert editor.origin + request(editor, target)[2] == editor.address
    assert request(editor, target)[0] == 403
    editor.fetch("finish", json.dumps({}).encode())
    assert editor.process.wait(120) == 0


def test_a_folder_without_results_is_refused_by_name(cli, tmp_path):
    assert str(tmp_path) in cli("review", tmp_path, "--no-browser", status=2).stderr
