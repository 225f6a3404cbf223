"""One chat interface over Anthropic, OpenAI and its compatibles, and Ollama.

`endpoint.endpoint_for` says which model is asked, and `client.chat` asks it. In the hook, call
`pause.chat_unless_paused` instead, and import it only once a call is to be made. Text is sent as
given: redact it first. A refusal or a truncated reply is an `LlmError`, never a `Reply`.

A schema must suit every provider: each object has `additionalProperties: false` and requires all
its properties, and there are no limits on numbers or lengths. Not every server enforces it, so
validate the answer.

With tools, append the `Reply` itself to the messages, and after it one `ToolResults` that answers
each of its `tool_calls`.
"""
