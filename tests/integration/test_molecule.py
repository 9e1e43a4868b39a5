"""The roles' molecule scenarios, on the loopback fleet."""

from pathlib import Path

import pytest

from tests.support.client import Program
from tests.support.fleet import SCRIPTS
from tests.support.nodes import forget_nodes

pytestmark = pytest.mark.tooling

PROJECT = Path(__file__).parents[2]


@pytest.mark.parametrize("scenario", ["node", "tmux_conf"])
@pytest.mark.thorough
def test_the_scenario_passes(fleet, tmp_path, scenario):
    (tmp_path / "hosts.ini").write_text("n1\nn2\n")
    molecule = Program(SCRIPTS / "molecule", fleet.env, PROJECT).with_env(
        NX_MOLECULE_INVENTORY=tmp_path / "hosts.ini", MOLECULE_EPHEMERAL_DIRECTORY=tmp_path / "molecule"
    )
    forget_nodes(fleet)
    try:
        ran = molecule("test", "--scenario-name", scenario, timeout=150)
    finally:
        forget_nodes(fleet)
    assert (ran.out + ran.err).count("PLAY RECAP") == 4
    assert "no hosts matched" not in ran.out + ran.err
