"""nx push, nx pull and --push."""

import os
import shutil
import subprocess

import pytest

from tests.support.polling import eventually

ODD = "a b'\"$x;\n*-é"


def tree(root):
    return {str(path.relative_to(root)): path.read_text() for path in root.rglob("*") if path.is_file()}


@pytest.fixture
def project(tmp_path):
    root = tmp_path / "project"
    files = {
        ".gitignore": "*.key\ndata/\n",
        "-x": "1",
        f"sub/{ODD}": "2",
        "a.key": "no",
        f"sub/[{ODD}\\.key": "no",
        "b\\.key": "no",
        "data/big": "3",
    }
    for name, text in {**files, "inner/.gitignore": "*.o\n", "inner/c": "4", "inner/c.o": "no"}.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    (root / "empty").mkdir()
    (root / "-x").chmod(0o755)
    for repository in (root, root / "inner"):
        subprocess.run(["git", "init", "-q", repository], check=True)
    return root


@pytest.mark.parametrize(
    ("kind", "by"), [("local", "rsync"), ("n3", "rsync"), ("n2", "tar"), ("fish", "rsync"), ("noisy", "tar")]
)
def test_files_go_there_and_back_and_nothing_is_deleted(nx, odd_node, project, tmp_path, kind, by):
    odd = {"fish": {"shell": "fish"}, "noisy": {"rc": "echo Welcome"}}
    node, there = odd_node(**odd[kind]) if kind in odd else kind, tmp_path / ODD
    there.mkdir(mode=0o750)
    (there / "result").write_text("kept")
    assert nx("push", "--json", "--on", node, project, there).json["nodes"][0]["by"] == by
    wanted = {".gitignore", "-x", f"sub/{ODD}", "inner/.gitignore", "inner/c", "result"}
    assert (set(tree(there)), (there / "empty").is_dir(), there.stat().st_mode & 0o777) == (wanted, True, 0o750)
    # An edit of the same size, within the same second.
    second = int((project / "-x").stat().st_mtime)
    (project / "-x").write_text("9")
    os.utime(project / "-x", (second + 0.5, second + 0.5))
    nx("push", "--on", node, project, there)
    nx("pull", "--on", node, there, tmp_path / "back")
    nx("pull", "--on", node, there / "sub" / ODD, tmp_path / "one")
    assert (tree(tmp_path / "back"), tree(tmp_path / "one")) == (tree(there), {ODD: "2"})
    assert (tree(there)["-x"], os.access(tmp_path / "back/-x", os.X_OK)) == ("9", True)


def test_what_git_ignores_goes_only_when_it_is_asked_for(nx, project, tmp_path):
    nx("push", "--on", "n3", project / "data", tmp_path / "named")
    shutil.rmtree(project / ".git")
    nx("push", "--on", "n3", project, tmp_path / "plain")
    nx("push", "--on", "n3", "--all", project, tmp_path / "all")
    assert tree(tmp_path / "named") == {"big": "3"}
    assert ["a.key" in tree(tmp_path / each) for each in ("plain", "all")] == [False, True]


def test_a_pull_from_several_nodes_keeps_them_apart_and_names_each_failure(nx, fleet, refusing_node, tmp_path):
    fleet.configure(["n1", "n2", "n3", "down"])
    for node in ("n1", "n2"):
        (fleet.home(node) / "loss.txt").write_text(node)
    done = nx("pull", "--on", "all", "loss.txt", tmp_path / "out", code=5)
    assert tree(tmp_path / "out") == {"n1/loss.txt": "n1", "n2/loss.txt": "n2"}
    assert "n3: ~/loss.txt does not exist" in done.err
    assert "down is unreachable" in done.err


@pytest.mark.parametrize("node", ["n2", "n3"])
def test_a_full_disk_is_no_success(nx, project, small_disk, node):
    (project / "large").write_bytes(os.urandom(2 << 20))
    assert "not complete" in nx("push", "--on", node, project, small_disk, code=1).err


def test_a_queued_job_runs_in_its_own_copy_which_goes_along_when_it_is_moved(nx, fleet, project, gate):
    nx("submit", "n3/first", str(gate()))
    [job] = nx("submit", "--json", "--push", project, "--dir", "inner", "n3/j", "cat c done").json["sessions"]
    (project / "inner/c").write_text("edited")
    (fleet.home("n3") / job["copy"][2:] / "inner/done").write_text(" so far")
    assert "~/nexus-copies/project-" in nx("move", "j", "--to", "n2").out
    eventually(lambda: nx("logs", "n2/j").out, "4 so far\n")
    nx("gc", "--yes")
    assert tree(fleet.home("n3") / job["copy"][2:])["inner/c"] == "4"


def test_new_and_run_start_in_a_fresh_copy_and_say_where(nx, project):
    assert " in ~/nexus-copies/project-" in nx("new", "--push", project, "n3/j", "exec sleep 600").out
    assert "Copied" not in nx("new", "--push", project, "n3/j", "true", code=1).err
    done = nx("run", "--push", project, "--on", "n4", "--", "cat", "inner/c")
    assert (done.out, "~/nexus-copies/project-" in done.err) == ("4", True)


def test_gits_rules_hold_from_above_and_its_failure_sends_nothing(nx, project, tmp_path):
    (project / ".gitignore").write_text("sub/*\n!sub/ok\n!sub/logs\n")
    (project / "sub/ok").write_text("yes")
    (project / "sub/logs").mkdir()
    nx("push", "--on", "n3", project / "sub", tmp_path / "sent")
    assert sorted(path.name for path in (tmp_path / "sent").iterdir()) == ["logs", "ok"]
    as_another = nx.with_env(GIT_TEST_ASSUME_DIFFERENT_OWNER=1)
    assert "nothing was sent" in as_another("push", "--on", "n3", project / "sub", tmp_path / "not", code=1).err


def test_a_directory_that_is_a_link_there_stays_one(nx, project, tmp_path):
    (tmp_path / "there").mkdir()
    (tmp_path / "disk").mkdir()
    (tmp_path / "there/sub").symlink_to("../disk")
    nx("push", "--on", "n3", project, tmp_path / "there")
    assert ((tmp_path / "there/sub").is_symlink(), tree(tmp_path / "disk")) == (True, {ODD: "2"})
