"""A mypy plugin that checks the keywords of `Model.but` and `Finding.with_lane` against the model's fields."""

from collections.abc import Callable

from mypy.nodes import ARG_NAMED_OPT, Var
from mypy.plugin import MethodSigContext, Plugin
from mypy.types import FunctionLike, Instance, Type, TypeVarType, UnionType, get_proper_type

_MODEL = "state.models.base.Model"


class _ButPlugin(Plugin):
    def get_method_signature_hook(self, fullname: str) -> Callable[[MethodSigContext], FunctionLike] | None:
        return {"but": _but, "with_lane": _with_lane}.get(fullname.rpartition(".")[2])


def _but(context: MethodSigContext) -> FunctionLike:
    return _signature_for(context.type, context)


def _with_lane(context: MethodSigContext) -> FunctionLike:
    lane = get_proper_type(_fields(context.type)["lane"])
    assert isinstance(lane, UnionType)
    return _signature_for(lane.items[0], context)


def _signature_for(model: Type, context: MethodSigContext) -> FunctionLike:
    fields = _fields(model)
    return context.default_signature.copy_modified(
        arg_names=list(fields), arg_types=list(fields.values()), arg_kinds=[ARG_NAMED_OPT] * len(fields)
    )


def _fields(model: Type) -> dict[str, Type]:
    model = get_proper_type(model)
    if isinstance(model, TypeVarType):
        return _fields(model.upper_bound)
    assert isinstance(model, Instance)
    classes = [info for info in reversed(model.type.mro) if info.has_base(_MODEL)]
    members = (symbol.node for info in classes for symbol in info.names.values())
    return {
        member.name: member.type
        for member in members
        if isinstance(member, Var) and member.type and not member.name.startswith(("_", "model_"))
    }


def plugin(version: str) -> type[Plugin]:
    return _ButPlugin
