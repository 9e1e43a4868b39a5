import shlex
import sys
from collections.abc import Sequence

import click

from nx.address import Address
from nx.fleet import Fleet
from nx.live.pipes import first_input
from nx.sessions import new, run
from nx.ui import options, output, terminal
from nx.ui.printer import Printer
from nx.ui.report import report_waits


@options.fleet_command("run", **options.TEXT_FOLLOWS)
@options.on
@options.launch
@click.option("-n", "--no-stdin", is_flag=True, help="Leave stdin alone: the job reads /dev/null.")
@click.option("--name", help="The sessions' name. Default: one made from the command.")
@click.option("--keep", is_flag=True, help="Keep the sessions after a clean exit too.")
@options.as_json
@click.argument("words", metavar="-- CMD...", nargs=-1, required=True)
def command(
    fleet: Fleet,
    on: str | None,
    directory: str | None,
    push: str | None,
    variables: tuple[str, ...],
    log: str | None,
    no_record: bool,
    size: str | None,
    no_stdin: bool,
    name: str | None,
    keep: bool,
    as_json: bool,
    words: tuple[str, ...],
) -> int:
    """Run a command in a session, show its output, and exit with its status.

    In a pipeline it behaves like ssh: stdin goes to the job, and stdout is exact and apart from stderr.
    The job goes on if the link is lost, and Ctrl-C only detaches. On several nodes the status is the worst. With
    --json, each line of output is an object, and the last object is the result.

    \b
    Example:
      nx run --on gpu -- make test
    """
    launch = new.launch_of(words, directory, variables, log, no_record)
    started: list[Address] = []

    def on_start(addresses: Sequence[Address]) -> Printer:
        started.extend(addresses)
        return Printer(addresses if len(addresses) > 1 else (), as_json)

    try:
        waits = run.run(fleet, name, on, launch, _stdio(no_stdin, as_json), on_start, keep, size=size, push=push)
    except (KeyboardInterrupt, BrokenPipeError):
        again = shlex.join([*(f"-i{source}" for source in fleet.sources), *map(str, started)])
        if started:
            output.note(f"Detached; the job goes on. To come back: nx logs -f {again}")
        else:
            output.note("If the job has started, it goes on: see `nx list`.")
        raise
    if as_json:
        return report_waits(waits, as_json)
    codes = {address: result["exit_code"] for address, result in waits.done.items()}
    for each, code in codes.items():
        if code or len(started) > 1:
            output.note(f"{each} exited {code}" + ("; its session is kept" if code or keep else ""))
    if len(started) + len(waits.errors) > 1 and on:
        clean = sum(code == 0 for code in codes.values())
        output.note(f"{clean} succeeded, {len(codes) - clean + len(waits.errors)} failed")
    return max([output.fail_each(waits.errors), *codes.values()])


def _stdio(no_stdin: bool, as_json: bool) -> run.Stdio:
    first = None if no_stdin or sys.stdin.isatty() else first_input()
    stdin = "terminal" if sys.stdin.isatty() and not no_stdin else "null"
    if first is not None:
        stdin = "client"
    if as_json or (sys.stdout.isatty() and sys.stderr.isatty()):
        return run.Stdio(stdin, first or b"", color=output.wants_color() and not as_json)
    # Where both go to one place, their order matters.
    return run.Stdio(stdin, first or b"", "merged" if terminal.outputs_are_one() else "apart")
