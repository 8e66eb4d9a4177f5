import click
from click.shell_completion import get_completion_class


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def completion(context: click.Context, shell: str) -> None:
    """Print the script that completes commands, flags and routines' names.

    \b
    Examples:
      dawnpatrol completion bash >> ~/.bashrc
      dawnpatrol completion zsh >> ~/.zshrc
      dawnpatrol completion fish > ~/.config/fish/completions/dawnpatrol.fish
    """
    completion_class = get_completion_class(shell)
    assert completion_class is not None
    click.echo(completion_class(context.find_root().command, {}, "dawnpatrol", "_DAWNPATROL_COMPLETE").source())
