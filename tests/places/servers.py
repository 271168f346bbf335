"""Small TLS servers on loopback, for what the real API server cannot be made to do."""

import datetime
import ipaddress
import json
import select
import socket
import socketserver
import ssl
import threading
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

_PEM = serialization.Encoding.PEM


@dataclass(frozen=True)
class Pair:
    """A certificate and its key. Like those of old clusters, it has no key identifiers."""

    subject: x509.Name
    private_key: ec.EllipticCurvePrivateKey
    certificate: str
    key: str

    @classmethod
    def make(cls, name, issuer=None):
        key = ec.generate_private_key(ec.SECP256R1())
        subject = x509.Name.from_rfc4514_string(f"CN={name}")
        start = datetime.datetime.now(datetime.UTC) - datetime.timedelta(days=1)
        names = [x509.IPAddress(ipaddress.ip_address("127.0.0.1")), x509.DNSName("kubernetes")]
        signer, end = issuer.subject if issuer else subject, start + datetime.timedelta(days=3)
        certificate = (
            x509.CertificateBuilder(signer, subject, key.public_key(), x509.random_serial_number(), start, end)
            .add_extension(x509.BasicConstraints(ca=issuer is None, path_length=None), critical=True)
            .add_extension(x509.SubjectAlternativeName(names), critical=False)
            .sign(issuer.private_key if issuer else key, hashes.SHA256())
        )
        private = key.private_bytes(_PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
        return cls(subject, key, certificate.public_bytes(_PEM).decode(), private.decode())


AUTHORITY = Pair.make("authority")
CLIENT = Pair.make("modelward", AUTHORITY)
VERSION = (200, {}, json.dumps({"gitVersion": "v1.0.0"}))


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.seen.append((self.headers.get("Authorization"), self.connection.getpeercert()))
        status, headers, body = self.server.answers.pop(0) if len(self.server.answers) > 1 else self.server.answers[0]
        self.send_response(status)
        for name, value in {**headers, "Content-Length": str(len(body))}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *arguments):
        pass


class TlsServer(ThreadingHTTPServer):
    """Gives each of `answers` in turn, then the last again. `seen` holds each caller's token and certificate."""

    def __init__(self, folder, answers):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.answers, self.seen = list(answers), []
        self.url = f"https://127.0.0.1:{self.server_port}"
        pair, file = Pair.make("server", AUTHORITY), folder / "server.pem"
        file.write_text(pair.certificate + pair.key)
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(file)
        context.load_verify_locations(cadata=AUTHORITY.certificate)
        context.verify_mode = ssl.CERT_OPTIONAL
        self.socket = context.wrap_socket(self.socket, server_side=True)
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()


class _Forwarding(socketserver.BaseRequestHandler):
    def handle(self):
        with socket.create_connection(self.server.target) as upstream, suppress(OSError):
            other = {self.request: upstream, upstream: self.request}
            while True:
                source = select.select(list(other), [], [])[0][0]
                if not (data := source.recv(65536)):
                    return
                other[source].sendall(data)


class Forwarder(socketserver.ThreadingTCPServer):
    """A second address for a server, as a load balancer gives it."""

    daemon_threads = True
    request_queue_size = 32

    def __init__(self, port):
        super().__init__(("127.0.0.1", 0), _Forwarding)
        self.target = ("127.0.0.1", port)
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
