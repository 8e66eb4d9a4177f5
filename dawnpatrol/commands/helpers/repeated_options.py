"""Refuse an option that takes one value and was given two. click would silently keep the last."""

from copy import copy

import click


def refuse_repeated_options(command: click.Command, args: list[str], parent: click.Context | None) -> None:
    """Check the arguments of a command, and of any subcommand that they name."""
    single = [option for option in command.params if isinstance(option, click.Option) and not option.multiple]
    collecting = [copy(option) for option in single]
    for option in collecting:
        option.multiple = True
    probe = click.Command(command.name, params=[*collecting, *(p for p in command.params if p not in single)])
    # Resilient: what else is wrong is left for the real parser to say.
    context = click.Context(command, parent, command.name, resilient_parsing=True, **command.context_settings)
    given, rest, _ = probe.make_parser(context).parse_args(list(args))
    for option in single:
        if len(set(given.get(option.name or "", ()))) > 1:
            names = " / ".join([*option.opts, *option.secondary_opts])
            raise click.UsageError(f"{names} was given more than once, with different values. Give it once.", context)
    if parent and isinstance(command, click.Group) and rest and (subcommand := command.get_command(context, rest[0])):
        refuse_repeated_options(subcommand, rest[1:], context)
