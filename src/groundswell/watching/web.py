"""Requests that reach only the address given: no redirect is followed, and no proxy is taken from the environment.

An address may be a secret, so no message holds one. The standard client is used because, unlike its wrappers, it
never logs a request.
"""

import base64
import http.client
import random
import re
import ssl
import time
from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass
from importlib.metadata import version
from urllib.parse import SplitResult, quote, unquote, urlsplit

from groundswell.errors import GroundswellError

FIRST_DELAY, LONGEST_DELAY = 0.5, 60.0
TIMEOUT = 20.0
_LONGEST_RETRY_AFTER = 3600
_TIMEOUTS_FOR_A_BODY = 3


class Failure(Exception):
    """A request that may work another time. The message completes "It failed: ..."."""

    def __init__(self, reason: str, status: int = 0, retry_after: float = 0) -> None:
        super().__init__(reason)
        self.status, self.retry_after = status, retry_after

    @classmethod
    def of_error(cls, error: Exception) -> "Failure":
        reason = getattr(error, "reason" if isinstance(error, ssl.SSLError) else "strerror", None)
        return cls("no answer in time" if isinstance(error, TimeoutError) else reason or "the connection broke")

    @classmethod
    def of_status(cls, status: int, retry_after: str = "") -> "Failure":
        meaning = "a redirect, which is never followed" if status // 100 == 3 else http.client.responses.get(status)
        seconds = int(retry_after) if re.fullmatch(r"[0-9]{1,9}", retry_after) else 0
        return cls(f"status {status}, {meaning or 'unknown'}", status, min(seconds, _LONGEST_RETRY_AFTER))

    @property
    def is_refusal(self) -> bool:
        """Whether the server says that the request itself is wrong."""
        return 300 <= self.status < 500 and self.status not in (408, 429)


class Backoff:
    """Delays that double, spread a little so that watchers do not all return at once."""

    def __init__(self) -> None:
        self.failures = 0

    def after(self, failure: Failure) -> float:
        self.failures += 1
        delay = min(FIRST_DELAY * 2.0 ** min(self.failures - 1, 20), LONGEST_DELAY)
        return max(failure.retry_after, delay * random.uniform(0.8, 1))


@dataclass(frozen=True, repr=False)
class Address:
    parts: SplitResult

    @classmethod
    def checked(cls, address: str, role: str, *schemes: str) -> "Address":
        try:
            parts = urlsplit(address.strip())
            host = (parts.hostname or "").encode("idna")
            if parts.scheme in schemes and re.fullmatch(rb"[\w.:%-]+", host) and parts.port != 0:
                return cls(parts._replace(path=escaped(parts.path), query=escaped(parts.query), fragment=""))
        except ValueError:
            pass
        starts = " or ".join(f"{scheme}://" for scheme in schemes)
        raise GroundswellError(f"The address of {role} is not valid. Give one that starts with {starts} and a host.")

    @property
    def host(self) -> str:
        return self.parts.hostname or ""

    def credentials(self, header: str) -> dict[str, str]:
        if self.parts.username is None:
            return {}
        pair = f"{unquote(self.parts.username)}:{unquote(self.parts.password or '')}"
        return {header: f"Basic {base64.b64encode(pair.encode()).decode()}"}


def escaped(address: str) -> str:
    return quote(address, safe="%/:?#=&@!$'()*+,;[]", errors="replace")


@dataclass(frozen=True)
class Response:
    status: int
    headers: http.client.HTTPMessage
    body: bytes


def request(
    address: Address, proxy: Address | None, headers: Mapping[str, str], *, send: bytes | None = None, most: int = 0
) -> Response:
    """A GET, or a POST of `send`. The body is read only if `most` allows it some bytes. Raises Failure."""
    parts = address.parts
    kind = http.client.HTTPSConnection if parts.scheme == "https" else http.client.HTTPConnection
    target = address.host, parts.port or kind.default_port
    connection = kind(*((proxy.host, proxy.parts.port or 80) if proxy else target), timeout=TIMEOUT)
    if proxy:
        connection.set_tunnel(*target, proxy.credentials("Proxy-Authorization"))
    headers = {"User-Agent": f"groundswell/{version('groundswell')}", **address.credentials("Authorization"), **headers}
    path = (parts.path or "/") + (f"?{parts.query}" if parts.query else "")
    try:
        with closing(connection):
            connection.request("GET" if send is None else "POST", path, send, headers)
            with connection.getresponse() as response:
                if response.status // 100 != 2 and (send or response.status != 304):
                    raise Failure.of_status(response.status, response.getheader("Retry-After", ""))
                return Response(response.status, response.headers, _body(response, most) if most else b"")
    except (OSError, ValueError, http.client.HTTPException) as error:
        raise Failure.of_error(error) from None


def _body(response: http.client.HTTPResponse, most: int) -> bytes:
    deadline, body = time.monotonic() + _TIMEOUTS_FOR_A_BODY * TIMEOUT, bytearray()
    while chunk := response.read1(2**16):
        body += chunk
        if len(body) > most:
            raise Failure(f"the answer is over {most // 2**20} MiB long")
        if time.monotonic() > deadline:
            raise TimeoutError
    if response.length:
        raise Failure("the answer was cut short")
    return bytes(body)
