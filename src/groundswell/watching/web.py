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
import zlib
from collections.abc import Mapping
from contextlib import closing, suppress
from dataclasses import dataclass
from email.utils import mktime_tz, parsedate_tz
from urllib.parse import SplitResult, quote, unquote, urlsplit

import orjson

from groundswell import __version__
from groundswell.errors import GroundswellError

FIRST_DELAY, LONGEST_DELAY = 0.5, 60.0
TIMEOUT = 20.0
_LONGEST_RETRY_AFTER = 7 * 86_400
_ERROR_BYTES = 2**10
_TIMEOUTS_FOR_A_BODY = 3


class Failure(Exception):
    """A request that failed. The message is the reason, in a few words."""

    def __init__(self, reason: str, status: int = 0, retry_after: float = 0) -> None:
        super().__init__(reason)
        self.status, self.retry_after = status, retry_after

    @classmethod
    def of_error(cls, error: Exception) -> "Failure":
        reason = getattr(error, "reason" if isinstance(error, ssl.SSLError) else "strerror", None)
        return cls("no answer in time" if isinstance(error, TimeoutError) else reason or "the connection broke")

    @classmethod
    def of_status(cls, status: int, retry_after: str = "", body: bytes = b"") -> "Failure":
        meaning = "a redirect, which is never followed" if status // 100 == 3 else http.client.responses.get(status)
        seconds = min(_seconds_asked(retry_after.strip()), _LONGEST_RETRY_AFTER)
        return cls(f"status {status}, {error_name(body) or meaning or 'unknown'}", status, seconds)

    @property
    def is_refusal(self) -> bool:
        """Whether the server says that the request itself is wrong."""
        return 300 <= self.status < 500 and self.status not in (408, 429)


def _seconds_asked(retry_after: str) -> float:
    """Retry-After holds seconds or a date."""
    with suppress(ValueError, OverflowError):
        date = parsedate_tz(retry_after)
        return mktime_tz(date) - time.time() if date else int(retry_after)
    return 0


def error_name(body: bytes) -> str | None:
    """A server's own name for an error: Slack's bare `no_service`, or Jetstream's `{"error": "CursorTooOld"}`.

    Any other text is ignored, since it could repeat the address or steer a terminal.
    """
    name = body.decode(errors="replace").strip()
    with suppress(ValueError, LookupError, TypeError):
        name = str(orjson.loads(body)["error"])
    return name if re.fullmatch(r"[a-z]{1,20}(?:_[a-z]{1,20}){1,6}|(?:[A-Z][a-z]{1,20}){2,6}", name) else None


@dataclass
class Backoff:
    """Delays that double, spread a little so that watchers do not all return at once."""

    least: float = 0
    failures: int = 0

    def after(self, failure: Failure) -> float:
        self.failures += 1
        delay = min(FIRST_DELAY * 2.0 ** min(self.failures - 1, 20), LONGEST_DELAY)
        return max(self.least, failure.retry_after, delay * random.uniform(0.8, 1))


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
    headers = {"User-Agent": f"groundswell/{__version__}", **address.credentials("Authorization"), **headers}
    path = (parts.path or "/") + (f"?{parts.query}" if parts.query else "")
    try:
        with closing(connection):
            connection.request("GET" if send is None else "POST", path, send, headers)
            with connection.getresponse() as response:
                if response.status // 100 != 2 and (send or response.status != 304):
                    reason = b""
                    with suppress(OSError, http.client.HTTPException):
                        reason = response.read1(_ERROR_BYTES).strip()
                    is_secret = reason.decode(errors="replace") in parts.geturl()
                    asked = response.getheader("Retry-After", "")
                    raise Failure.of_status(response.status, asked, b"" if is_secret else reason)
                return Response(response.status, response.headers, _body(response, most) if most else b"")
    except (OSError, ValueError, zlib.error, http.client.HTTPException) as error:
        raise Failure.of_error(error) from None


def _body(response: http.client.HTTPResponse, most: int) -> bytes:
    deadline, body = time.monotonic() + _TIMEOUTS_FOR_A_BODY * TIMEOUT, bytearray()
    is_packed = response.getheader("Content-Encoding", "").lower() in ("gzip", "x-gzip", "deflate")
    unpacker = zlib.decompressobj(32 + zlib.MAX_WBITS)  # Takes a gzip or a zlib header.
    while chunk := response.read1(2**16):
        body += unpacker.decompress(chunk, most + 1) if is_packed else chunk
        if len(body) > most:
            raise Failure(f"the answer is over {most // 2**20} MiB long")
        if time.monotonic() > deadline:
            raise TimeoutError
    if response.length:
        raise Failure("the answer was cut short")
    return bytes(body)
