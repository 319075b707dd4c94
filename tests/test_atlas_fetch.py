"""Every download here comes from a server of the test's own, on loopback."""

import json
import ssl
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import nrrd
import numpy as np
import pytest
import tifffile
from synthetic_atlas import synthetic_labels

NISSL = "ara_nissl_50.nrrd"
# Allen's box at 200 µm.
LABELS = synthetic_labels()[0][11:77, 6:46, 7:64]


class Mirror(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        body = (self.server.folder / self.path[1:]).read_bytes()
        fault = self.server.fault if self.path.endswith(NISSL) else None
        if fault == "missing":
            return self.send_error(404)
        if fault == "busy" and self.server.requests.count(self.path) < 3:
            return self.send_error(503)
        if fault == "login page":
            body = b"<html>Please log in</html>"
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[: len(body) // 2] if fault == "cut" else body)

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    def secure(self, socket):
        return socket

    def get_request(self):
        socket, address = super().get_request()
        return self.secure(socket), address


@pytest.fixture
def mirror(tmp_path):
    header = {"space": "left-posterior-superior", "space directions": 200 * np.eye(3)}
    nrrd.write(str(tmp_path / "annotation_25.nrrd"), LABELS, header)
    for name in ("average_template_50.nrrd", NISSL):
        nrrd.write(str(tmp_path / name), (LABELS % 251).astype(np.float32), header)
    (tmp_path / "1.json").write_text(json.dumps(synthetic_labels()[1]))
    with Server(("127.0.0.1", 0), Mirror) as server:
        server.folder, server.requests, server.fault = tmp_path, [], None
        server.env = {
            "JETMATCH_MIRROR": f"http://127.0.0.1:{server.server_port}",
            "JETMATCH_CACHE": str(tmp_path / "cache"),
            "HOME": str(tmp_path),
            "no_proxy": "127.0.0.1",
        }
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def test_first_use_fetches_once_and_shows_the_terms(cli, mirror, tmp_path):
    assert "allen-mouse  available" in cli("atlas", "list", env=mirror.env).stdout
    cut = (
        "atlas",
        "cut",
        "allen-mouse",
        "--count",
        1,
        "--reference",
        "nissl",
        "--out",
        tmp_path / "s",
    )
    assert "non-commercial" in cli(*cut, env=mirror.env).stderr
    assert "Wang et al" in cli("atlas", "fetch", "allen-mouse", env=mirror.env).stdout
    assert len(mirror.requests) == 4
    assert "allen-mouse  installed" in cli("atlas", "list", env=mirror.env).stdout
    folder = tmp_path / "cache" / "atlases" / "allen-mouse"
    assert np.array_equal(tifffile.imread(folder / "annotation.tiff"), LABELS)
    assert np.array_equal(tifffile.imread(folder / "nissl.tiff"), LABELS % 251)


@pytest.mark.parametrize(
    ("fault", "cause"), [("cut", "bytes"), ("missing", "404"), ("login page", "web page")]
)
def test_a_failed_download_leaves_nothing_and_can_be_repeated(cli, mirror, tmp_path, fault, cause):
    mirror.fault = fault
    message = cli("atlas", "fetch", "allen-mouse", env=mirror.env, status=2).stderr
    assert NISSL in message and cause in message
    assert list((tmp_path / "cache" / "atlases").iterdir()) == []
    mirror.fault = None
    cli("atlas", "fetch", "allen-mouse", env=mirror.env)
    assert mirror.requests.count("/annotation_25.nrrd") == 1


def test_a_busy_server_is_asked_again(cli, mirror):
    mirror.fault = "busy"
    cli("atlas", "fetch", "allen-mouse", env=mirror.env)
    assert mirror.requests.count(f"/{NISSL}") == 3


@pytest.mark.parametrize("variable", ["SSL_CERT_FILE", "CURL_CA_BUNDLE"])
def test_an_institutes_own_certificate_can_be_named(cli, mirror, tmp_path, variable):
    certificate, key = tmp_path / "certificate.pem", tmp_path / "key.pem"
    request = [
        "openssl",
        "req",
        "-x509",
        "-newkey",
        "rsa:2048",
        "-nodes",
        "-subj",
        "/CN=test",
        "-addext",
    ]
    request += ["subjectAltName=IP:127.0.0.1", "-out", certificate, "-keyout", key]
    subprocess.run(request, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    mirror.secure = lambda socket: context.wrap_socket(socket, server_side=True)
    env = mirror.env | {"SSL_CERT_FILE": "", "CURL_CA_BUNDLE": ""}
    env["JETMATCH_MIRROR"] = env["JETMATCH_MIRROR"].replace("http:", "https:")
    assert "certificate" in cli("atlas", "fetch", "allen-mouse", env=env, status=2).stderr
    cli("atlas", "fetch", "allen-mouse", env=env | {variable: str(certificate)})


def test_an_unknown_name_lists_the_known_ones(cli, mirror):
    assert "waxholm-rat" in cli("atlas", "fetch", "newt", env=mirror.env, status=2).stderr
    assert mirror.requests == []
