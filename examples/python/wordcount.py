#!/usr/bin/env python3
"""A small agent that counts the words in each task of the type "wordcount".

It needs Python 3.9 or later, and only the standard library.
"""

from __future__ import annotations

import http.client
import json
import os
import signal
import ssl
import sys
import threading
import time
import urllib.error
import urllib.parse
import urllib.request
import uuid
from collections import Counter
from typing import Any

Json = dict[str, Any]

LEASE_SECONDS = 30
WAIT_SECONDS = 20
# Statuses after which the same call may succeed, perhaps on another node.
PASSING = {408, 429, 502, 503, 504}


class Refused(Exception):
    """The swarm's last word on a call."""

    def __init__(self, error: urllib.error.HTTPError) -> None:
        try:
            problem: Json = json.load(error)
            super().__init__(f"{problem['code']}: {problem['detail']}")
        except (ValueError, KeyError, TypeError):
            super().__init__(f"{error}: check MOOT_ADDR")


class Swarm:
    """Calls operations, and rides out elections and dead nodes."""

    def __init__(self, addrs: list[str], token: str, domain: str, ca: str | None) -> None:
        self.addrs: list[str] = addrs
        self.token: str = token
        self.domain: str = urllib.parse.quote(domain, safe="")
        self.tls: ssl.SSLContext = ssl.create_default_context(cafile=ca)

    def call(self, op: str, **fields: object) -> Json:
        # Every try has the same key, so the call is done at most once. The ~
        # marks a key that is only for retries: it lasts 10 minutes.
        headers = {"Idempotency-Key": f"~{uuid.uuid4()}"}
        timeout = 5 + (WAIT_SECONDS if "wait" in fields else 0)
        pause = 0.05
        while True:
            addrs = self.addrs
            url = f"{addrs[0].rstrip('/')}/v1/{self.domain}/{op}"
            request = urllib.request.Request(url, json.dumps(fields).encode(), headers)
            request.add_unredirected_header("Authorization", f"Bearer {self.token}")
            try:
                with urllib.request.urlopen(request, timeout=timeout, context=self.tls) as response:
                    output: Json = json.load(response)
                    return output
            except (OSError, http.client.HTTPException) as error:
                if isinstance(error, urllib.error.HTTPError) and error.code not in PASSING:
                    raise Refused(error) from None
                print(f"{url}: {error}; trying again", file=sys.stderr)
            self.addrs = addrs[1:] + addrs[:1]
            time.sleep(pause)
            pause = min(2 * pause, 2.0)


def count_words(payload: object) -> Json:
    """The work itself. What it raises is a failure that is tried again."""
    if not isinstance(payload, dict) or not isinstance(payload.get("text"), str):
        return {"result_status": "failed", "reason": 'the payload has no text: send {"text": "..."}'}
    words: list[str] = payload["text"].lower().split()
    return {"result_payload": {"words": len(words), "most_common": dict(Counter(words).most_common(3))}}


def keep_renewed(swarm: Swarm, fence: int, done: threading.Event) -> None:
    while not done.wait(LEASE_SECONDS / 3):
        try:
            swarm.call("lease.renew", fence=fence)
        except Refused:
            return  # The lease is lost, so the result will be refused too.


def work(swarm: Swarm, task: Json) -> None:
    fence: int = task["fence"]
    done = threading.Event()
    threading.Thread(target=keep_renewed, args=(swarm, fence, done), daemon=True).start()
    result: Json
    try:
        result = count_words(task["request"]["request_payload"])
    except Exception as error:
        result = {"result_status": "failed", "reason": repr(error)[:1000], "retry": True}
    except KeyboardInterrupt:
        swarm.call("lease.release", fence=fence)  # This costs the task no attempt.
        raise
    finally:
        done.set()
    try:
        swarm.call("task.complete", fence=fence, **result)
    except Refused as refusal:
        print(f"task {task['request']['request_id']!r}: {refusal}", file=sys.stderr)


def main() -> int:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    swarm = Swarm(
        os.environ.get("MOOT_ADDR", "http://127.0.0.1:7400").split(","),
        os.environ.get("MOOT_TOKEN", ""),
        os.environ.get("MOOT_DOMAIN", "default"),
        os.environ.get("MOOT_CA"),
    )
    try:
        while True:
            claimed = swarm.call("task.claim", types=["wordcount"], lease=LEASE_SECONDS, wait=WAIT_SECONDS)
            for task in claimed["tasks"]:
                work(swarm, task)
    except KeyboardInterrupt:
        return 0
    except Refused as refusal:
        print(refusal, file=sys.stderr)
        return 1


if __name__ == "__main__":
    sys.exit(main())
