"""How Bedrock and Vertex carry the Messages API."""

import json
import struct
from base64 import b64encode
from zlib import crc32

BEDROCK, VERTEX = "/invoke-with-response-stream", ":streamRawPredict"
_HEADERS = {b":event-type": b"chunk", b":content-type": b"application/json", b":message-type": b"event"}
_STRING = 7


def bedrock_frame(event):
    """One message of AWS's event stream: two lengths, headers and a payload, with a checksum after each end."""
    headers = b"".join(
        bytes([len(name)]) + name + struct.pack(">BH", _STRING, len(value)) + value for name, value in _HEADERS.items()
    )
    payload = json.dumps({"bytes": b64encode(json.dumps(event).encode()).decode()}).encode()
    lengths = struct.pack(">II", len(headers) + len(payload) + 16, len(headers))
    frame = lengths + struct.pack(">I", crc32(lengths)) + headers + payload
    return frame + struct.pack(">I", crc32(frame))
