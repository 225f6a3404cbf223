"""A loopback stand-in for a host's model: it records requests and answers from a script."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def texts(value):
    """Every string in a request."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return [text for item in value for text in texts(item)]
    return [value] if isinstance(value, str) else []


def text_of(request):
    return "\n".join(texts(request))


class ModelApi(ThreadingHTTPServer):
    """`tool_calls` holds (name, input) pairs: each request takes the next one.

    For Claude Code, a function of the request's text can stand for a pair, and a list of pairs is
    one round of parallel calls.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []
        self.tool_calls = []
        self.reply = "Done."
        # A mod's calls, which are not streamed. A number is a status to fail with; None hangs.
        self.completions = []
        self.completion = "{}"
        self.closing = threading.Event()
        self.input_tokens = []  # to report next. A great many make the client compact.

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_exception):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        pass  # a client may hang up whenever it likes


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        path = self.path.partition("?")[0]
        answer = next((answer for end, answer in _APIS.items() if path.endswith(end)), None)
        if answer is None:
            self.send_error(404)
            return
        request = json.loads(body)
        if answer is _anthropic and not request.get("stream"):
            self._complete(request)
            return
        self.server.requests.append(request)
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in answer(self.server, request):
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())

    def _complete(self, request):
        self.server.completions.append({**request, "headers": dict(self.headers)})
        text = self.server.completion
        if text is None:
            self.server.closing.wait()
        elif isinstance(text, int):
            self.send_error(text)
        else:
            message = {"id": "msg_0", "type": "message", "role": "assistant"}
            message["content"] = [{"type": "text", "text": text}] if text else []
            message["stop_reason"] = "end_turn" if text else "refusal"
            message["usage"] = {"input_tokens": 900, "output_tokens": 30}
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps({**message, "model": request["model"]}).encode())

    def do_GET(self):
        self.send_error(404)

    def log_message(self, *_arguments):
        pass


def _anthropic(api, request):
    number = len(api.requests)
    blocks = [({"type": "text", "text": ""}, {"type": "text_delta", "text": api.reply})]
    stop = {"stop_reason": "end_turn"}
    if api.tool_calls and request.get("tools"):
        call = api.tool_calls.pop(0)
        call = call(text_of(request)) if callable(call) else call
        blocks = []
        for name, arguments in call if isinstance(call, list) else [call]:
            call_id = f"toolu_{number}" + "b" * len(blocks)
            block = {"type": "tool_use", "id": call_id, "name": name, "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(arguments)}
            blocks.append((block, delta))
        stop = {"stop_reason": "tool_use"}
    usage = {"input_tokens": api.input_tokens.pop() if api.input_tokens else 1, "output_tokens": 1}
    message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "content": []}
    message |= {"model": request["model"], "usage": usage}
    events = [{"type": "message_start", "message": message}]
    for index, (block, delta) in enumerate(blocks):
        events += [
            {"type": "content_block_start", "index": index, "content_block": block},
            {"type": "content_block_delta", "index": index, "delta": delta},
            {"type": "content_block_stop", "index": index},
        ]
    end = [{"type": "message_delta", "delta": stop, "usage": usage}, {"type": "message_stop"}]
    return events + end


def _openai_responses(api, _request):
    response = {"id": f"resp_{len(api.requests)}"}
    if api.input_tokens:
        used = api.input_tokens.pop()
        response["usage"] = {"input_tokens": used, "output_tokens": 0, "total_tokens": used}
    content = [{"type": "output_text", "text": api.reply}]
    item = {"type": "message", "role": "assistant", "content": content}
    if api.tool_calls:
        qualified_name, arguments = api.tool_calls.pop(0)
        namespace, _, name = qualified_name.rpartition(".")
        item = {"type": "function_call", "name": name, "arguments": json.dumps(arguments)}
        item |= {"call_id": f"call_{len(api.requests)}", "namespace": namespace or None}
    return [
        {"type": "response.created", "response": response},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": response},
    ]


def _openai_chat(api, request):
    delta = {"role": "assistant", "content": api.reply}
    if api.tool_calls:
        name, arguments = api.tool_calls.pop(0)
        function = {"name": name, "arguments": json.dumps(arguments)}
        call = {"index": 0, "id": f"call_{len(api.requests)}", "type": "function"}
        delta["tool_calls"] = [{**call, "function": function}]
    chunk = {"id": f"chat_{len(api.requests)}", "object": "chat.completion.chunk", "created": 0}
    choices = [
        {
            "index": 0,
            "delta": delta,
            "finish_reason": "tool_calls" if "tool_calls" in delta else "stop",
        }
    ]
    return [{**chunk, "model": request["model"], "choices": choices}]


def _gemini(api, _request):
    content = {"role": "model", "parts": [{"text": api.reply}]}
    if api.tool_calls:
        name, arguments = api.tool_calls.pop(0)
        content["parts"] = [{"functionCall": {"name": name, "args": arguments}}]
    return [{"candidates": [{"content": content, "finishReason": "STOP"}]}]


_APIS = {
    "/v1/messages": _anthropic,
    "/responses": _openai_responses,
    "/chat/completions": _openai_chat,
    ":streamGenerateContent": _gemini,
}
