"""What holds for every request: a limit on its size, and headers that keep the page to itself."""

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; base-uri 'none'; "
    "form-action 'self'; frame-ancestors 'self'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",  # the next model may be served at the same address
}


def too_large(most_bytes: int) -> str:
    return (
        f"This is larger than the limit of {most_bytes / 1e6:g} MB. Split it, use `ensemblr "
        "predict`, or start the server with a higher --max-upload."
    )


class Guard:
    def __init__(self, app: ASGIApp, most_bytes: int) -> None:
        self.app, self.most_bytes = app, most_bytes

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        received = 0

        async def counted() -> Message:
            """A length may be absent or untrue, so the bytes are also counted as they come."""
            nonlocal received
            self._check(int(Headers(scope=scope).get("content-length", 0)))
            message = await receive()
            received += len(message.get("body", b""))
            self._check(received)
            return message

        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        await self.app(scope, counted if scope["type"] == "http" else receive, with_headers)

    def _check(self, size: int) -> None:
        if size > self.most_bytes:
            raise HTTPException(413, too_large(self.most_bytes))
