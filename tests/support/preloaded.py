"""Imported once by the process that commands are forked from."""

import gc
import importlib
import pkgutil

import requests  # noqa: F401

import tests.support.launchers  # noqa: F401
from state.models.base import Model

for package in ("gateways", "state", "triage", "lanes", "routines", "dawnpatrol"):
    for module in pkgutil.walk_packages(importlib.import_module(package).__path__, f"{package}."):
        if not module.name.endswith("__main__") and ".injected" not in module.name and module.name != "triage.triage":
            importlib.import_module(module.name)


def _build(model):
    model.model_rebuild(raise_errors=False)
    for child in model.__subclasses__():
        _build(child)


_build(Model)
gc.freeze()
