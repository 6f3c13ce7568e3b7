"""A real broker and a real HTTP server on loopback, for the tests of actions."""

import getpass
import json
import os
import shutil
import socket
import ssl
import subprocess
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

HOST = "127.0.0.1"
PASSWORD = "hunter2-secret"
PATIENCE_S = 60


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE_S
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)


def program(name):
    found = shutil.which(name, path=os.environ["PATH"] + os.pathsep + "/usr/sbin")
    return found or pytest.skip(f"needs {name}")


@contextmanager
def running(words, **options):
    with subprocess.Popen(list(map(str, words)), **options) as process:
        try:
            yield process
        finally:
            process.kill()


def make_certificate(folder):
    """A self-signed certificate for HOST, and its key."""
    files = folder / "certificate.pem", folder / "key.pem"
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -addext"
    words = [program("openssl"), *request.split(), f"subjectAltName=IP:{HOST}", "-out", files[0], "-keyout", files[1]]
    subprocess.run(words, check=True, capture_output=True)
    return files


class Broker:
    """Mosquitto, with a password. It forgets everything when it stops."""

    def __init__(self, folder, certificate=None):
        self.folder = folder
        with socket.create_server((HOST, 0)) as probe:
            self.port = probe.getsockname()[1]
        passwords = folder / "passwords"
        subprocess.run([program("mosquitto_passwd"), "-c", "-b", passwords, "me", PASSWORD], check=True)
        lines = [f"user {getpass.getuser()}", f"password_file {passwords}", f"listener {self.port} {HOST}"]
        if certificate:
            lines += [f"certfile {certificate[0]}", f"keyfile {certificate[1]}"]
        (folder / "mosquitto.conf").write_text("\n".join(lines) + "\n")

    def settings(self, more="", password=PASSWORD):
        address = f'host = "{HOST}"\nport = {self.port}'
        return f'[mqtt]\n{address}\nusername = "me"\npassword = "{password}"\nname = "hall"\n{more}\n'

    @contextmanager
    def up(self):
        log = self.folder / "mosquitto.log"
        words = [program("mosquitto"), "-c", self.folder / "mosquitto.conf"]
        with log.open("w") as file, running(words, stderr=file):
            wait_until(lambda: " running" in log.read_text())
            yield

    @contextmanager
    def heard(self):
        """A function that gives the payloads so far on a topic, as Mosquitto's own client hears them."""
        log = self.folder / "heard.log"
        words = [program("mosquitto_sub"), "-h", HOST, "-p", self.port, "-u", "me", "-P", PASSWORD, "-v", "-t", "#"]
        # Hearing this retained message proves that the subscription stands.
        subprocess.run([program("mosquitto_pub"), *map(str, words[1:9]), "-t", "ready", "-m", "1", "-r"], check=True)

        def payloads(topic):
            lines = log.read_text().split("\n")[:-1]
            return [line.partition(" ")[2] for line in lines if line.startswith(f"{topic} ")]

        with log.open("w") as file, running(words, stdout=file):
            wait_until(lambda: payloads("ready"))
            yield payloads


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append((self.path, self.headers, body))
        self.server.may_answer.wait()
        self.send_response(self.server.status)
        self.send_header("Location", "/elsewhere")
        self.end_headers()

    def log_message(self, *_):
        pass


@contextmanager
def http_server(certificate=None):
    with ThreadingHTTPServer((HOST, 0), _Handler) as server:
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(*certificate)
            server.socket = context.wrap_socket(server.socket, server_side=True)
        server.requests, server.status, server.may_answer = [], 200, threading.Event()
        server.may_answer.set()
        server.address = f"{HOST}:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield server
        finally:
            server.may_answer.set()
            server.shutdown()
