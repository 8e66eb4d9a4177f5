"""Anthropic's Messages API, as far as Claude Code needs it."""

import json

from tests.support.fake_model.script import Call, Say

PATH = "/v1/messages"


def calls_to_write(write):
    # Claude Code refuses to overwrite a file that it has not read.
    return [Call("Read", {"file_path": write.path}), Call("Write", {"file_path": write.path, "content": write.content})]


def tool_results(body):
    blocks = [
        block for message in body["messages"] if isinstance(message["content"], list) for block in message["content"]
    ]
    return [json.dumps(block.get("content")) for block in blocks if block["type"] == "tool_result"]


def error(refuse):
    return {"type": "error", "error": {"type": refuse.kind, "message": refuse.message}}


def events(step, body, number, tokens):
    if isinstance(step, Say):
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": step.text}
    else:
        block = {"type": "tool_use", "id": f"toolu_{number}", "name": step.tool, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(step.input)}
    message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "model": body["model"], "content": []}
    stop = "end_turn" if isinstance(step, Say) else "tool_use"
    return [
        {"type": "message_start", "message": message | {"usage": {"input_tokens": tokens, "output_tokens": 1}}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": {"output_tokens": tokens}},
        {"type": "message_stop"},
    ]
