"""Judge a patch by our own runs of the tests. Nothing that its author says counts."""

from lanes.verifier.verifier import Verifier

__all__ = ["Verifier"]
