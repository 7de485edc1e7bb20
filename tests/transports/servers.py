"""Real git servers on the loopback interface, each serving one scratch directory."""

import base64
import getpass
import os
import socket
import subprocess
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

from tests.team.helpers import wait_until

LOOPBACK = "127.0.0.1"
PASSWORD = "correct" + "-horse-battery"


def make_key(path, passphrase=""):
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", passphrase, "-f", path], check=True)
    return path


class Sshd:
    def __init__(self, folder):
        self.folder = folder
        with socket.create_server((LOOPBACK, 0)) as spare:
            self.port = spare.getsockname()[1]
        self.known_hosts = folder / "known_hosts"
        host_key = make_key(folder / "host").with_suffix(".pub").read_text()
        self.known_hosts.write_text(f"[{LOOPBACK}]:{self.port} {host_key}")

    def authorized_key(self, name, passphrase=""):
        key = make_key(self.folder / name, passphrase)
        with open(self.folder / "authorized", "a") as listed:
            listed.write(key.with_suffix(".pub").read_text())
        return key

    def url(self, repository):
        return f"ssh://{getpass.getuser()}@{LOOPBACK}:{self.port}{repository}"

    def command(self, key, known_hosts=None):
        """An ssh that reads nothing from the real home directory."""
        hosts = f"-o UserKnownHostsFile={known_hosts or self.known_hosts}"
        return f"ssh -F /dev/null -o IdentitiesOnly=yes -o IdentityAgent=none {hosts} -i {key}"


@contextmanager
def sshd(folder):
    folder.mkdir()
    server, log = Sshd(folder), folder / "log"
    (folder / "config").write_text(f"""
ListenAddress {LOOPBACK}:{server.port}
HostKey {folder}/host
AuthorizedKeysFile {folder}/authorized
SetEnv HOME={folder}
PidFile none
StrictModes no
PasswordAuthentication no
KbdInteractiveAuthentication no
PermitUserRC no
""")
    log.touch()
    with subprocess.Popen(["/usr/sbin/sshd", "-D", "-f", folder / "config", "-E", log]) as process:
        try:
            wait_until(lambda: "listening" in log.read_text() or process.poll() is not None)
            assert process.poll() is None, log.read_text()
            yield server
        finally:
            process.terminate()


class _Backend(BaseHTTPRequestHandler):
    """Basic authentication in front of `git http-backend`. The user `reader` cannot push.

    It also answers as a proxy, for any host name, from the same directory.
    """

    def serve(self):
        url = urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        given = self.headers.get("Authorization", "").removeprefix("Basic ")
        user, _, password = base64.b64decode(given).decode().partition(":")
        if self.server.silent:
            self.rfile.read()  # until the client hangs up
        elif password != PASSWORD:
            self.wfile.write(b'HTTP/1.0 401 No\r\nWWW-Authenticate: Basic realm="team"\r\n\r\n')
        elif user == "reader" and "receive-pack" in self.path:
            self.wfile.write(b"HTTP/1.0 403 Forbidden\r\n\r\n")
        else:
            env = {
                "PATH": os.environ["PATH"],
                "GIT_PROJECT_ROOT": str(self.server.root),
                "GIT_HTTP_EXPORT_ALL": "1",
                "GIT_PROTOCOL": self.headers.get("Git-Protocol", ""),
                "REMOTE_USER": user,
                "REQUEST_METHOD": self.command,
                "PATH_INFO": url.path,
                "QUERY_STRING": url.query,
                "CONTENT_TYPE": self.headers.get("Content-Type", ""),
                "HTTP_CONTENT_ENCODING": self.headers.get("Content-Encoding", ""),
            }
            done = subprocess.run(["git", "http-backend"], input=body, env=env, capture_output=True)
            missing = done.stdout.startswith(b"Status: 404")
            self.wfile.write(
                b"HTTP/1.0 %s\r\n" % (b"404 No" if missing else b"200 OK") + done.stdout
            )

    do_GET = do_POST = serve


@contextmanager
def http_server(root):
    with ThreadingHTTPServer((LOOPBACK, 0), _Backend) as server:
        server.root, server.silent = root, False
        server.address = f"{LOOPBACK}:{server.server_port}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
