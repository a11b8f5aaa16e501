"""A small OpenAI-compatible server on loopback, whose answers and abilities a test chooses."""

import json
import math
import re
import threading
from contextlib import closing, contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from seqgpt.loading.loader import load_engine
from seqgpt.loading.options import Options
from seqgpt.model import Model

# Of each token that a test does not give one.
PROBABILITY = 0.9


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        if self.path == "/v1/models":
            self._send(200, {"data": [self.server.model]})
        elif self.path.startswith("/props") and self.server.slots:
            self._send(200, {"total_slots": self.server.slots})
        else:
            self._send(404, {})

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path == "/tokenize":
            tokens = [7] if self.server.has_gen else [1, 2, 3]
            self._send(404 if self.server.has_gen is None else 200, {"tokens": tokens})
            return
        self.server.calls.append(body)
        if refusal := self.server.refuse(body):
            self._send(refusal[0], {"error": dict(self.headers)}, *refusal[1:])
        else:
            self._send(200, {"choices": [self.server.choice(self.path, body)]})

    def _send(self, status, body, headers=None):
        data = json.dumps(body).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(data), **(headers or {})}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass


class ChatServer(ThreadingHTTPServer):
    """`answer` gets a prompt. It gives a text, or tokens: strings, or maps that begin with one.

    What it lacks it ignores, as real servers do.
    """

    request_queue_size = 128
    # None for a server without that route.
    has_gen, slots = False, None

    def __init__(self, *, structure=True, logprobs=True, port=0, **model):
        super().__init__(("127.0.0.1", port), Handler)
        self.structure, self.logprobs, self.model = structure, logprobs, {"id": "big", **model}
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.calls = []
        self.answer = lambda prompt: "Hello there"
        # A status, and perhaps headers, for a body that is not to be answered.
        self.refuse = lambda body: None

    @property
    def prompts(self):
        return [call.get("prompt") or call["messages"][0]["content"] for call in self.calls]

    def choice(self, path, body):
        assert path == "/v1/chat/completions"
        word = re.search(r"quince-\d+", json.dumps(body.get("response_format")))
        answer = self.answer(body["messages"][0]["content"])
        if word and self.structure:
            answer = json.dumps({"word": word[0], "more": []})
        pieces = re.findall(r"\w+|\W", answer) if isinstance(answer, str) else answer
        tokens = [{x: PROBABILITY} if isinstance(x, str) else x for x in pieces]
        text = "".join(next(iter(token)) for token in tokens)
        listed = [[{"token": x, "logprob": math.log(p)} for x, p in t.items()] for t in tokens]
        content = [top[0] | {"top_logprobs": top} for top in listed]
        scores = {"content": content} if self.logprobs and body.get("logprobs") else None
        return {"message": {"content": text}, "finish_reason": "stop", "logprobs": scores}


class SeqGPTServer(ChatServer):
    """A real network behind /v1/completions, whose reply has the shape of vLLM's."""

    has_gen = True

    def __init__(self, folder):
        from tokenizers import Tokenizer
        from transformers import BloomForCausalLM

        super().__init__(max_model_len=2048)
        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self.network = BloomForCausalLM.from_pretrained(folder).float().requires_grad_(False)

    def choice(self, path, body):
        import torch

        assert path == "/v1/completions"
        ids, steps = self.tokenizer.encode(body["prompt"]).ids, []
        while len(steps) < body["max_tokens"] and ids[-1] != self.network.config.eos_token_id:
            top = self.network(torch.tensor([ids])).logits[0, -1].log_softmax(0).topk(20)
            ids.append(top.indices[0].item())
            spelt = (self.tokenizer.decode([n], False) for n in top.indices.tolist())
            steps.append(dict(reversed(list(zip(spelt, top.values.tolist(), strict=True)))))
        tokens = [max(step, key=step.get) for step in steps]
        scores = [max(step.values()) for step in steps]
        return {
            "text": self.tokenizer.decode(ids[-len(steps) :]),
            "finish_reason": "stop" if tokens[-1] == "</s>" else "length",
            "logprobs": {"tokens": tokens, "token_logprobs": scores, "top_logprobs": steps},
        }


@contextmanager
def serving(server):
    with server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@contextmanager
def connected(server, **options):
    """A model on that server, which is started and has no calls noted yet."""
    options = Options(engine_url=server.url, **{"encoder": "none", "cache_entries": 0} | options)
    with serving(server), closing(load_engine(options)) as engine:
        server.calls.clear()
        yield Model(engine)


def text_in(prompt):
    found = re.match(r"<text>\n(.*)\n</text>", prompt, re.DOTALL)
    return found[1] if found else ""
