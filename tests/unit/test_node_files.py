"""Editing fleet.toml and the Host blocks, and reading a host's spelling."""

import re
import tomllib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ansible_collections.nexus.fleet.plugins.module_utils.errors import Invalid
from nx.nodes import fleet_edit, ssh_files
from nx.nodes.host import NewHost

LAYOUTS = [
    "",
    "# only a comment",
    'nodes = [" a "] # why\n',
    'nodes = [\n  "a" # no comma\n]\n',
    '# top\nkeep_warm = false\n\n# groups\n[groups]\ng = ["local"] # here\n',
    'nodes = ["a"]\nhosts = { a = { port = 1 } } # inline\n',
    'nodes = ["a"]\nhosts.a.port = 1 # dotted\n',
    'nodes = ["a"]\n[hosts] # one table\na = { port = 1 }\n',
    'nodes = ["a"]\n[hosts.a]\nport = 1\n\n# about groups\n[groups]\ng = ["a"]\n',
]
hosts = st.builds(
    NewHost,
    name=st.from_regex(r"x[a-zé0-9.:%-]{0,8}", fullmatch=True),
    user=st.sampled_from(["", "me", "a@b"]),
    port=st.integers(0, 2),
)


def comments(text):
    return re.findall("#.*", text)


def settled(text):
    return {key: value for key, value in tomllib.loads(text).items() if value not in ([], {})}


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.sampled_from(LAYOUTS), hosts)
def test_a_node_goes_in_once_and_comes_out_whole_in_any_layout(text, host):
    added = fleet_edit.with_node(text, host)
    assert tomllib.loads(added)["nodes"][-1] == host.name
    assert tomllib.loads(added).get("hosts", {}).get(host.name, {}) == host.settings
    assert fleet_edit.with_node(added, host) == added
    removed = fleet_edit.without_node(added, host.name)
    assert settled(removed) == settled(text)
    assert comments(added) == comments(removed) == comments(text)


def test_a_node_leaves_its_groups_and_the_default_but_not_the_comments_of_others():
    text = 'nodes = ["a", "b"]\ndefault_node = "a"\n[hosts.a]\nport = 1\n\n# big\n[groups]\ng = ["a", "b"]\n'
    removed = fleet_edit.without_node(text, "a")
    assert (tomllib.loads(removed), comments(removed)) == ({"nodes": ["b"], "groups": {"g": ["b"]}}, ["# big"])


@settings(derandomize=True, max_examples=50, deadline=None)
@given(hosts)
def test_a_host_block_goes_in_once_and_takes_no_other_with_it(host):
    text = ssh_files.with_block("", NewHost(f"{host.name}0"))
    added = ssh_files.with_block(text, host)
    assert text != added == ssh_files.with_block(added, host)
    assert ssh_files.without_block(added, host.name) == text


@pytest.mark.parametrize(
    ("text", "host"),
    [
        (" gpu1 ", NewHost("gpu1")),
        ("me@corp.example@gpu1", NewHost("gpu1", user="me@corp.example")),
        ("ssh://me@gpu1:2222", NewHost("gpu1", user="me", port=2222)),
        ("fd00::7", NewHost("fd00::7")),
        ("[fd00::7]:22", NewHost("fd00::7", port=22)),
    ],
)
def test_a_host_may_be_spelled_as_for_ssh(text, host):
    assert NewHost.parse(text) == host


@pytest.mark.parametrize(
    "text", ["", "@a", "a@", "a:0", "a:ssh", "a:99999", "a\nProxyCommand x", "{{x}}@a", "me@local", "all"]
)
def test_what_is_no_host_is_refused(text):
    with pytest.raises(Invalid):
        NewHost.parse(text)
