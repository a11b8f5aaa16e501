"""The library's methods over HTTP. It never imports torch."""

import json
import secrets
import time
from bisect import bisect_right
from itertools import accumulate
from typing import Any, get_args

from seqgpt.codebook.answers import Answer, MoneySpan, Sentiment, Span, TypedSpan
from seqgpt.codebook.book import Codebook
from seqgpt.codebook.limits import MAX_REQUEST_CHARS, MAX_TEXT_CHARS, MAX_TEXTS
from seqgpt.codebook.questions import Generate
from seqgpt.engine.request import Request
from seqgpt.errors import (
    DeadlineError,
    InvalidInputError,
    NotReadyError,
    SeqGPTError,
    by_type,
    first_line,
)
from seqgpt.model import Model

_BATCH_S = 3.0
_FIRST_BATCH_TEXTS = 8
_LONGEST_PAUSE_S = 5.0
_PASSING = (429, 502, 503)


class Client(Model):
    """A running service. Get one from `connect`."""

    def __init__(self, url: str, headers: dict[str, str], wait_s: float, progress: bool) -> None:
        import httpx

        limits = httpx.Timeout(None, connect=10)  # the service has a deadline of its own
        self._http = httpx.Client(base_url=url, headers=headers, timeout=limits)
        self._wait_s, self._progress = wait_s, progress

    @property
    def name(self) -> str:
        return str(self._call("GET", "health")["model"])

    @property
    def fallback(self) -> bool:
        return bool(self._call("GET", "health")["fallback"])

    def close(self) -> None:
        self._http.close()

    def _results(self, asked: Codebook | str, texts: str | list[str]) -> list[dict[str, Answer]]:
        """Batches grow to a few seconds each, and are halved when one passes the deadline."""
        from tqdm.auto import tqdm

        if isinstance(texts, str):
            return self._send(asked, texts)
        results: list[dict[str, Answer]] = []
        size = _FIRST_BATCH_TEXTS
        with tqdm(total=len(texts), unit="text", delay=2, disable=not self._progress) as bar:
            while batch := _fitting(texts[len(results) : len(results) + size]):
                started_s = time.monotonic()
                try:
                    results += self._send(asked, batch)
                except DeadlineError:
                    if not (size := len(batch) // 2):
                        raise
                    continue
                fitting = int(len(batch) * _BATCH_S / (time.monotonic() - started_s))
                size = max(1, min(fitting, 2 * len(batch), MAX_TEXTS))
                bar.update(len(batch))
        return results

    def _send(self, asked: Codebook | str, texts: str | list[str]) -> list[dict[str, Answer]]:
        if isinstance(asked, Codebook) and (prompts := asked.of_kind(Generate)):
            return [
                self._generate(prompts[0], text, texts) for text in Request.of(asked, texts).texts
            ]
        body: dict[str, Any] = {"text" if isinstance(texts, str) else "texts": texts}
        body |= {"project": asked} if isinstance(asked, str) else {"codebook": asked.to_data()}
        results = self._call("POST", "v1/analyze", body)["results"]
        return [{name: _answer(data) for name, data in own["answers"].items()} for own in results]

    def _generate(self, question: Generate, prompt: str, among: object) -> dict[str, Answer]:
        """That route takes one prompt. In a list, a bad one gets a warning as it does elsewhere."""
        body = {"prompt": prompt, "max_new_tokens": question.max_new_tokens}
        try:
            return {question.name: _answer(self._call("POST", "v1/generate", body)["results"][0])}
        except InvalidInputError as error:
            if isinstance(among, str):
                raise
            return {question.name: question.unanswered(error.message)}

    def _call(self, method: str, path: str, body: object = None) -> Any:
        """Waits out a full queue, a restart, and a service that is out of reach."""
        import httpx

        deadline_s, pause_s = time.monotonic() + self._wait_s, 0.25
        content, kind = json.dumps(body) if body else None, {"Content-Type": "application/json"}
        while True:
            try:
                response = self._http.request(method, path, content=content, headers=kind)
                if response.is_success:
                    return response.json()
                error, passes = _error(response), response.status_code in _PASSING
            except (httpx.TransportError, ValueError) as failure:
                error = NotReadyError(
                    f"No service answers at {self._http.base_url}: {first_line(failure)}"
                )
                passes = isinstance(
                    failure, httpx.NetworkError | httpx.TimeoutException | httpx.RemoteProtocolError
                )
            if not passes or time.monotonic() + pause_s > deadline_s:
                raise error
            time.sleep(pause_s)
            pause_s = min(2 * pause_s, _LONGEST_PAUSE_S)


def connect(
    url: str = "http://127.0.0.1:7860",
    *,
    access_key: str | None = None,
    visitor_key: str | None = None,
    wait_s: float = 300,
    progress: bool = True,
) -> Client:
    """A running service, with the methods of `load`. `analyze` also takes a project's id.

    `visitor_key` opens its holder's projects. A call waits up to `wait_s` for a service that is
    busy or restarting.
    """
    key = visitor_key or secrets.token_urlsafe(24)  # by which it gets a turn of its own
    headers = {"Authorization": access_key and f"Bearer {access_key}", "X-Visitor-Key": key}
    return Client(url, {name: value for name, value in headers.items() if value}, wait_s, progress)


def _fitting(texts: list[str]) -> list[str]:
    """The first that fit in one request. One that is too long alone is refused by the service."""
    cut = [text[: MAX_TEXT_CHARS + 1] for text in texts]
    return cut[: max(1, bisect_right(list(accumulate(map(len, cut))), MAX_REQUEST_CHARS))]


def _error(response: Any) -> SeqGPTError:
    try:
        said = response.json()["error"]
        return by_type(said["type"])(said["message"])
    except (ValueError, LookupError, TypeError):
        kind = {503: NotReadyError, 504: DeadlineError}.get(response.status_code, SeqGPTError)
        return kind(f"{response.url} answered {response.status_code}: {response.text[:200]}")


def _answer(data: dict[str, Any]) -> Answer:
    def span(keys: dict[str, Any] | None) -> Span | None:
        if not keys:
            return None
        return (MoneySpan if "currency" in keys else TypedSpan if "value" in keys else Span)(**keys)

    kind = next(kind for kind in get_args(Answer) if kind.kind == data["kind"])
    known = {key: value for key, value in data.items() if key in kind.__dataclass_fields__}
    if "spans" in known:
        known["spans"] = list(map(span, known["spans"]))
    if "records" in known:
        known["records"] = [{f: span(s) for f, s in own.items()} for own in known["records"]]
    if "sentiments" in known:
        known["sentiments"] = {
            label: Sentiment(**keys | {"quote": span(keys["quote"])})
            for label, keys in known["sentiments"].items()
        }
    answer: Answer = kind(**known)
    return answer
