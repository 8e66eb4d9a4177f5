"""A scripted model on loopback that speaks Anthropic's Messages API and OpenAI's Responses API."""

from tests.support.fake_model.script import Call, Hang, Refuse, Say, Write
from tests.support.fake_model.server import FakeModel

__all__ = ["Call", "FakeModel", "Hang", "Refuse", "Say", "Write"]
