"""Opening a port, or saying why it cannot be."""

import socket


class CannotListen(Exception):
    pass


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=1024)
    except (OSError, TypeError) as error:
        cause = str(getattr(error, "strerror", "There is no such host")).partition(" (")[0]
        raise CannotListen(f"Cannot listen on {host}:{port}: {cause}.") from None
