"""Values in a shell line."""

import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ansible_collections.nexus.fleet.plugins.module_utils.errors import Invalid
from ansible_collections.nexus.fleet.plugins.plugin_utils.sweeps.combinations import parse_each
from ansible_collections.nexus.fleet.plugins.plugin_utils.sweeps.shell_line import ShellLine

ATTACK = "';echo HIT'';\";echo HIT\"\"\n echo HIT'' $(echo HIT'') `echo HIT''`"
PIECES = [
    "{k}",
    "{k}",
    " ",
    "echo ",
    "'",
    '"',
    "`",
    "$(",
    ")",
    "(",
    "${x:-",
    "}",
    "\\",
    "#",
    "\n",
    "$'",
    "$((",
    "))",
    ";",
]


def filled(line, value):
    return ShellLine(line, {"k": [value]}).filled({"k": value})


@settings(derandomize=True, database=None, deadline=None, max_examples=150)
@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=9), st.sampled_from(["bash", "dash"]))
def test_no_line_that_is_accepted_runs_a_value(pieces, shell):
    try:
        line = filled("echo " + "".join(pieces) + " {k}", ATTACK)
    except Invalid:
        return
    said = subprocess.run([shell, "-c", line], stdin=subprocess.DEVNULL, capture_output=True, text=True).stdout
    assert said.count("HIT") == 5 * said.count(ATTACK.partition("\n")[0])


@pytest.mark.parametrize(
    ("line", "printed"),
    [
        ("""echo "it's" 'a "b' {k}.txt""", "it's a \"b 2.txt"),
        ("echo $(echo {k}) $(( ({k} + 1) * 2 ))", "2 6"),
        ("x=a; echo $x{k} ${k} \\{k} '{print}' # it's {k}\necho {k}>&1", "a2 {k} {print}\n2"),
        ('echo "$(echo ")")" "$#" a#b {k}', ") 0 a#b 2"),
    ],
)
def test_only_declared_keys_in_the_open_are_replaced(line, printed):
    assert subprocess.check_output(["bash", "-c", filled(line, "2")], text=True) == f"{printed}\n"


@pytest.mark.parametrize(
    "line", ["'{k}'", '"{k}"', '"$(echo "{k}")"', "`echo {k}`", "${x:-{k}}", "$(({k}))", "$'\\'{k}'", "cat <<E\n{k}\nE"]
)
def test_a_key_where_a_word_is_no_word_is_refused(line):
    with pytest.raises(Invalid, match="would not stay text"):
        filled(line, "a b")


def test_values_are_read_as_people_write_them():
    assert parse_each("\ufeff a = 1, 2\\,3\r\n\r\nb=,x=y") == {"a": ["1", "2,3"], "b": ["", "x=y"]}
