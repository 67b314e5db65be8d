"""Runs the application on a socket, in a thread of its own so that a notebook can do it too."""

import contextlib
import ipaddress
import socket
import threading
import time
from typing import Self

import uvicorn
from starlette.types import ASGIApp

from ensemblr.errors import InputError, RunError
from ensemblr.options.declaring import check_whole


class Server:
    """It answers at `url` from the moment that it is made."""

    def __init__(self, app: ASGIApp, host: str, port: int) -> None:
        listener = _listen(host, port)
        address, port = listener.getsockname()[:2]
        self.is_local = ipaddress.ip_address(address).is_loopback
        self.url = f"http://{f'[{address}]' if ':' in address else address}:{port}"
        config = uvicorn.Config(
            app, log_config=None, access_log=False, ws="none", timeout_graceful_shutdown=3
        )
        self._uvicorn = uvicorn.Server(config)
        self._thread = threading.Thread(target=self._uvicorn.run, args=([listener],), daemon=True)
        self._thread.start()
        while not self._uvicorn.started:
            if not self._thread.is_alive():
                listener.close()
                raise RunError("The server could not start.")
            time.sleep(0.01)

    def __repr__(self) -> str:
        return f"<Server at {self.url}>"

    def wait(self) -> None:
        """Until Ctrl-C."""
        with contextlib.suppress(KeyboardInterrupt):
            while self._thread.is_alive():
                time.sleep(0.2)  # Windows would not let Ctrl-C interrupt a join
        self.stop()

    def stop(self) -> None:
        self._uvicorn.should_exit = True
        self._thread.join()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()


def _listen(host: str, port: int) -> socket.socket:
    if check_whole("port", port, 0) > 65535:
        raise InputError(f"--port must be at most 65535; got {port}.")
    if not host:  # to a socket it would mean every address
        raise InputError("--host is empty. Give an address, such as 127.0.0.1.")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except (OSError, TypeError, UnicodeError) as error:
        reason = str(getattr(error, "strerror", None) or error).partition(" (")[0]
        raise InputError(
            f"Cannot listen on {host}, port {port}: {reason}. Try another --port or --host."
        ) from error
    # Accepted connections inherit it. Without it, each small answer would wait 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
