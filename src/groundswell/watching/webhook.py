"""Delivering alerts to a webhook, on a thread of its own so that a slow one holds nothing up."""

import threading
import time
from collections.abc import Callable

import orjson

from groundswell.errors import GroundswellError
from groundswell.watching.alerts import Alert
from groundswell.watching.slack import message
from groundswell.watching.state import State
from groundswell.watching.web import Address, Backoff, Failure, request

PATIENCE = 30.0
"""How many seconds a watch that has read everything waits for a webhook that takes nothing."""
_ABOUT_THE_MESSAGE, _TRIES_FOR_A_REFUSED_MESSAGE = (400, 413, 422), 3
_LOOK_EVERY = 0.05


class Webhook:
    def __init__(
        self,
        address: Address,
        proxy: Address | None,
        state: State,
        notify: Callable[[str], None],
        stop: threading.Event,
    ) -> None:
        self._address, self._proxy, self._state, self._notify, self._stop = address, proxy, state, notify, stop
        self._done = 0

    def run(self) -> None:
        """Send the outbox in order until told to stop. An alert leaves it only once the webhook has taken it."""
        while not self._stop.wait(_LOOK_EVERY):
            for number, line in self._state.waiting("webhook", self._done):
                if self._deliver(Alert.from_json(line)):
                    self._state.delivered([number])
                self._done = number

    def _deliver(self, alert: Alert) -> bool:
        headers, backoff = {"Content-Type": "application/json", "Idempotency-Key": alert.id}, Backoff()
        while not self._stop.is_set():
            try:
                request(self._address, self._proxy, headers, send=orjson.dumps(message(alert)))
                return True
            except Failure as failure:
                delay = backoff.after(failure)
                # One message that the webhook will not have must not block all that follow.
                if failure.status in _ABOUT_THE_MESSAGE and backoff.failures >= _TRIES_FOR_A_REFUSED_MESSAGE:
                    self._notify(f"The webhook refused alert {alert.id} ({failure}). The next start tries it again.")
                    break
                self._notify(f"The webhook failed ({failure}). Trying again in {delay:.1f} s.")
                self._stop.wait(delay)
        return False

    def finish(self) -> None:
        """Wait for the outbox to empty, for as long as the webhook keeps taking alerts."""
        done, deadline = self._done, time.monotonic() + PATIENCE
        while self._state.waiting("webhook", done, 1) and time.monotonic() < deadline:
            if self._stop.wait(_LOOK_EVERY):
                return
            if self._done != done:
                done, deadline = self._done, time.monotonic() + PATIENCE
        if left := self._state.count_waiting("webhook"):
            raise GroundswellError(
                f"The webhook has not taken {left:,} of the alerts. They wait in {self._state.path}: "
                "check its address, and run this again."
            )
