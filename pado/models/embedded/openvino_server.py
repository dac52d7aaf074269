"""OpenAI's chat completions, as far as DSPy programs use them, on the OpenVINO network."""

import hmac
import json
import os
import threading
import traceback
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from jinja2.sandbox import ImmutableSandboxedEnvironment
from llguidance import LLTokenizer
from tokenizers import Tokenizer

from pado.models.embedded.network import BLOCK, Network
from pado.models.embedded.reply import Reply
from pado.models.embedded.rotation import fastest_graph
from pado.models.embedded.scheduler import Job, Scheduler

_SPARE_TOKENS = 4096  # Cache beyond one full context, for replies that branch from a long text.
_DEFAULT_REPLY_TOKENS = 1024


class Server(ThreadingHTTPServer):
    """Serves the converted model in `folder` on a free loopback port, to whoever has `key`."""

    request_queue_size = 256

    def __init__(self, folder: Path, key: str, context: int) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        config = json.loads((folder / "config.json").read_bytes())
        template = json.loads((folder / "tokenizer_config.json").read_bytes())["chat_template"]
        self.key, self.listening_address = key, f"http://127.0.0.1:{self.server_port}"
        self._context = min(context, config["max_position_embeddings"])
        self._template = ImmutableSandboxedEnvironment().from_string(template)
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._vocabulary = LLTokenizer(self._tokenizer.to_str(), config["vocab_size"], config["eos_token_id"])
        self._scheduler = Scheduler(Network(fastest_graph(folder), (self._context + _SPARE_TOKENS) // BLOCK))
        threading.Thread(target=self._compute, daemon=True).start()
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def _compute(self) -> None:
        try:
            self._scheduler.serve()
        finally:  # Clients must see a dead server rather than wait for ever.
            traceback.print_exc()
            os._exit(1)

    def complete(self, request: dict[str, Any]) -> dict[str, Any]:
        """Answer one request. A last message from the assistant is continued, as llama.cpp does."""
        messages = request["messages"]
        opening = messages.pop()["content"] if messages[-1]["role"] == "assistant" else ""
        rendered = self._template.render(messages=messages, add_generation_prompt=True) + opening
        prompt = self._tokenizer.encode(rendered, add_special_tokens=False).ids
        room = self._context - len(prompt)
        limit = request.get("max_tokens") or request.get("max_completion_tokens") or min(room, _DEFAULT_REPLY_TOKENS)
        if not 0 < limit <= room:
            raise ValueError(f"the request ({len(prompt)} tokens and the reply) exceeds the available context size")
        reply = Reply(request, self._vocabulary, limit)
        cached = self._scheduler.submit(Job(prompt + reply.forced(), len(prompt) + limit, reply.extend))
        choice = {
            "index": 0,
            "finish_reason": reply.finish_reason,
            "message": {"role": "assistant", "content": self._tokenizer.decode(reply.tokens)},
            "logprobs": {"content": reply.logprobs} if request.get("logprobs") else None,
        }
        usage = {
            "prompt_tokens": len(prompt),
            "completion_tokens": len(reply.tokens),
            "total_tokens": len(prompt) + len(reply.tokens),
            "prompt_tokens_details": {"cached_tokens": min(cached, len(prompt))},
        }
        return {"id": "pado", "object": "chat.completion", "model": "embedded", "choices": [choice], "usage": usage}


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Server

    def do_POST(self) -> None:
        if not hmac.compare_digest(
            self.headers.get("Authorization", "").encode(), f"Bearer {self.server.key}".encode()
        ):
            self.close_connection = True
            return self._send(401, {"error": {"message": "wrong key"}})
        try:
            self._send(200, self.server.complete(json.loads(self.rfile.read(int(self.headers["Content-Length"])))))
        except (ValueError, LookupError, TypeError) as error:
            self._send(400, {"error": {"message": str(error), "type": "invalid_request_error"}})

    def _send(self, status: int, body: dict[str, Any]) -> None:
        data = json.dumps(body).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, format: str, *args: Any) -> None:
        """Keep no log."""
