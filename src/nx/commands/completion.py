import click
from click.shell_completion import get_completion_class


@click.command("completion")
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def command(context: click.Context, shell: str) -> None:
    """Print the script that completes commands, sessions and nodes.

    \b
    Example:
      eval "$(nx completion bash)"    # in ~/.bashrc; likewise for zsh
      nx completion fish | source     # in config.fish
    """
    if completion := get_completion_class(shell):
        print(completion(context.find_root().command, {}, "nx", "_NX_COMPLETE").source())
