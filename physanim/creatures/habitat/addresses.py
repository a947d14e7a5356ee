"""What a habitat's server and its clients agree on."""

import os
from ipaddress import ip_address

from mocap.base.errors import FootworkError

HOST, PORT = "127.0.0.1", 8642
TOKEN, SHORTEST_TOKEN = "FOOTWORK_TOKEN", 16  # the environment variable that holds the secret, and its characters


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def token() -> str | None:
    secret = os.environ.get(TOKEN, "").strip()
    if secret and (len(secret) < SHORTEST_TOKEN or not (secret.isascii() and secret.isprintable())):
        raise FootworkError(f"{TOKEN} must have {SHORTEST_TOKEN} or more characters, all of them plain ASCII")
    return secret or None
