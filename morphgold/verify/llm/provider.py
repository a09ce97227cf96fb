"""What every LLM client gives back, and how its failures are told apart."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import NamedTuple, Protocol

import httpx2

from morphgold.errors import MorphgoldError
from morphgold.verify.llm.prompt import Message


class Completion(NamedTuple):
    text: str
    raw: str
    fault: str | None
    """Why the text cannot be used, if it did not end as it should."""
    input_tokens: int | None
    output_tokens: int | None
    """With thinking. None if the server did not say."""


class Transient(Exception):
    """A failure that may pass.

    If `billable`, the server may have done the work all the same. If `refused`, it surely has not.
    """

    def __init__(
        self,
        reason: str,
        *,
        delay: float | None = None,
        billable: bool = False,
        refused: bool = False,
    ) -> None:
        super().__init__(reason)
        self.delay = delay
        self.billable = billable
        self.refused = refused


def from_status(code: int, delay: float | None) -> Transient | None:
    """The failure that an HTTP status stands for, if it may pass."""
    if code == 429:
        return Transient("rate limited", delay=delay, refused=True)
    if code >= 500 or code == 408:
        return Transient(f"server error {code}", delay=delay, billable=code == 504)
    return None


@contextmanager
def network_failures() -> Iterator[None]:
    """Also for parsing: a body that is not what was promised counts as garbled."""
    try:
        yield
    except (httpx2.ConnectError, httpx2.ConnectTimeout):
        raise Transient("no connection to the server", refused=True) from None
    except httpx2.TimeoutException:
        raise Transient("the request timed out", billable=True) from None
    except (httpx2.HTTPError, ValueError, LookupError, TypeError, AttributeError):
        raise Transient("the reply was cut off or garbled", billable=True) from None


class Fatal(MorphgoldError):
    """A refusal that every further request would get too. It was not billed."""


class Provider(Protocol):
    def send(self, message: Message) -> Completion:
        """One attempt. Raises `Transient` or `Fatal`."""


def retry_after(header: str | None) -> float | None:
    """The seconds that a Retry-After header asks for."""
    if not header:
        return None
    try:
        return max(0.0, float(header))
    except ValueError:
        try:
            return max(0.0, (parsedate_to_datetime(header) - datetime.now(UTC)).total_seconds())
        except (TypeError, ValueError):
            return None


def without(secret: str | None, text: object) -> str:
    """A server's words on one line. Servers echo keys in their errors."""
    line = " ".join(str(text).split())
    return (line.replace(secret, "…") if secret else line)[:300]
