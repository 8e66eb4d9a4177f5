"""OpenAI's Responses API, as far as Codex needs it."""

import json

from tests.support.fake_model.script import Call, Say

PATH = "/v1/responses"


def calls_to_write(write):
    lines = "".join(f"+{line}\n" for line in write.content.splitlines())
    return [Call("apply_patch", f"*** Begin Patch\n*** Add File: {write.path}\n{lines}*** End Patch\n")]


def tool_results(body):
    return [json.dumps(item["output"]) for item in body["input"] if item.get("type", "").endswith("_call_output")]


def error(refuse):
    return {"error": {"type": refuse.kind, "code": refuse.kind, "message": refuse.message}}


def events(step, body, number, tokens):
    if isinstance(step, Say):
        content = [{"type": "output_text", "text": step.text}]
        item = {"type": "message", "id": f"msg_{number}", "role": "assistant", "content": content}
    elif isinstance(step.input, str):
        item = {"type": "custom_tool_call", "call_id": f"call_{number}", "name": step.tool, "input": step.input}
    else:
        arguments = json.dumps(step.input)
        item = {"type": "function_call", "call_id": f"call_{number}", "name": step.tool, "arguments": arguments}
    usage = {"input_tokens": tokens, "output_tokens": tokens, "total_tokens": 2 * tokens}
    return [
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": f"resp_{number}", "usage": usage}},
    ]
