"""One chat interface over Anthropic, OpenAI and its compatibles, and Ollama.

Nothing here is for the warm path: import it only once a call is to be made.

    from skill_router.remote.llm.client import chat
    from skill_router.remote.llm.endpoint import endpoint_for
    from skill_router.remote.llm.errors import LlmError
    from skill_router.remote.llm.jsontext import extract_json
    from skill_router.remote.llm.messages import Message, ChatRequest

    endpoint = endpoint_for(settings, "planner")    # or "clarify", "explain", "find"
    endpoint.problem    # "" when a call can be made, else what is missing and how to set it
    endpoint.address    # where text would be sent, safe to print; also .provider and .model

    request = ChatRequest(system, (Message(text),), max_tokens=220, schema=SCHEMA)
    try:
        reply = chat(endpoint, request, timeout_s=4.0)
    except LlmError as error:
        error.kind      # a key of errors.REMEDIES; str(error) holds no key
    else:
        plan = extract_json(reply.text)    # a dict or a list; None if the text holds neither
        reply.input_tokens, reply.output_tokens

A refusal or a truncated reply is an error, never a `Reply`. A schema must suit every provider:
each object has `additionalProperties: false` and requires all its properties, and there are no
limits on numbers or lengths. Not every server enforces it, so validate the answer. Text is sent
as given: redact it first.

In the hook, call `pause.chat_unless_paused` instead of `chat`. After repeated failures it raises
kind "paused" without a call, and `pause.take_notice(endpoint)` gives one hook one line to show.

For tools, pass `tools=(Tool(...),)`; then append the `Reply` itself to the messages, and after
it one `ToolResults` that answers each of `reply.tool_calls`.
"""
