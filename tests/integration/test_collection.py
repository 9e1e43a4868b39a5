"""Ansible's own tools accept the collection."""

import json
import re
import shutil
import sys

import pytest

from tests.support.checkout import ROOT, copy_checkout, stock_environment
from tests.support.client import Program
from tests.support.fleet import SCRIPTS

pytestmark = pytest.mark.tooling

# The other sanity tests install packages of their own first.
SANITY = ["action-plugin-docs", "compile", "empty-init", "ignores", "line-endings", "no-assert", "no-get-exception"]
SANITY += ["no-illegal-filenames", "no-smart-quotes", "replace-urlopen", "shebang", "symlinks", "use-argspec-type-path"]
SANITY += ["use-compat-six"]


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The built tarball, and a real copy of the collection under ansible_collections."""
    place = tmp_path_factory.mktemp("collection")
    galaxy = tool("ansible-galaxy", place)
    galaxy("collection", "build", copy_checkout(place / "clone"))
    [tarball] = place.glob("*.tar.gz")
    galaxy("collection", "install", "--offline", "--force", "-p", place, tarball)
    return tarball, place / "ansible_collections/nexus/fleet"


def tool(name, place, programs=SCRIPTS):
    return Program(programs / name, {"HOME": str(place), "LANG": "C.UTF-8", "PATH": f"{programs}:/usr/bin:/bin"}, place)


def test_galaxy_importer_accepts_it(installed, tmp_path):
    # The project's own ansible-lint run is the stricter one.
    (tmp_path / "importer.cfg").write_text("[galaxy-importer]\nRUN_ANSIBLE_LINT = False\n")
    python = tool("python", tmp_path, stock_environment()).with_env(GALAXY_IMPORTER_CONFIG=tmp_path / "importer.cfg")
    done = python("-m", "galaxy_importer.main", installed[0], timeout=170)
    assert "Importer processing completed successfully" in done.out
    assert "ERROR" not in done.out + done.err


def test_antsibull_docs_accepts_it(installed, tmp_path):
    lint = tool("antsibull-docs", tmp_path, stock_environment())
    assert lint("lint-collection-docs", "--plugin-docs", "--skip-rstcheck", installed[1], timeout=170).out == ""


def test_galaxy_yml_holds_no_placeholder():
    assert re.findall(r"(?i)example\.\w+|your |todo|localhost", (ROOT / "galaxy.yml").read_text()) == []


@pytest.mark.parametrize("kind", ["module", "inventory", "filter", "lookup"])
def test_every_plugins_documentation_renders(tmp_path, kind):
    folder = "modules" if kind == "module" else kind
    names = [f"nexus.fleet.{path.stem}" for path in (ROOT / "plugins" / folder).glob("*.py")]
    pages = tool("ansible-doc", tmp_path)("-t", kind, *names)
    assert (pages.out.count("EXAMPLES:"), "WARNING" in pages.err) == (len(names), False)


def test_each_modules_documentation_agrees_with_its_argument_spec(tmp_path):
    names = [path.stem for path in (ROOT / "plugins/modules").glob("*.py")]
    pages = json.loads(tool("ansible-doc", tmp_path)("--json", *(f"nexus.fleet.{name}" for name in names)).out)

    def essence(options):
        keys = ("type", "elements", "default", "choices", "required")
        return {name: {key: option[key] for key in keys if key in option} for name, option in options.items()}

    for name in names:
        module = pytest.importorskip(f"ansible_collections.nexus.fleet.plugins.modules.{name}")
        assert essence(pages[f"nexus.fleet.{name}"]["doc"]["options"]) == essence(module.ARGUMENT_SPEC), name


def test_the_sanity_tests_pass(installed):
    done = tool("ansible-test", installed[1])(
        "sanity",
        f"--python={sys.version_info.major}.{sys.version_info.minor}",
        *(f"--test={name}" for name in SANITY),
        timeout=170,
    )
    assert (done.out + done.err).count("Running sanity test") == len(SANITY)


def test_ansible_builder_makes_a_context_that_holds_the_collection(tmp_path):
    clone = copy_checkout(tmp_path / "clone")
    tool("ansible-builder", clone)("create")
    shutil.copytree(clone / "context/_build", tmp_path / "build")
    galaxy = tool("ansible-galaxy", tmp_path / "build")
    galaxy("collection", "install", "--offline", "--force", "-r", "requirements.yml", "-p", tmp_path)
    assert (tmp_path / "ansible_collections/nexus/fleet/playbooks/list.yml").exists()
