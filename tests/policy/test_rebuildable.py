import pytest

from gatepost.policy.rebuildable import Markers, is_recognised, markers_of


@pytest.mark.parametrize(
    ("name", "is_directory"),
    [("build", True), ("node_modules", True), ("x.egg-info", True), ("b.pyc", False), ("run.log", False)],
)
def test_a_name_is_recognised_only_for_its_own_kind(name, is_directory):
    assert is_recognised(name, is_directory)
    assert not is_recognised(name, not is_directory)
    assert markers_of(name, not is_directory) == Markers()


@pytest.mark.parametrize("name", ["", ".", ".env", "build.py", "rebuild", "o", "src"])
def test_not_recognised(name):
    assert not is_recognised(name, True)
    assert not is_recognised(name, False)


@pytest.mark.parametrize(
    ("command", "saved"),
    [
        ("rm -r data", ["data/target/labels.csv"]),
        ("sed -i s/a/b/ src/target/*.rs", ["src/target/a.rs"]),
        ("rm -r results", ["results/run.log"]),
        ("find . -name '*.log' -delete", ["results/run.log"]),
        ("rm -rf node_modules/.cache node_modules/clone build/*.o", []),
    ],
)
def test_what_is_only_named_like_build_output_is_saved(home, command, saved):
    home.write("project/.gitignore", "results/\nbuild/\nnode_modules/\n")
    home.write("project/src/target/a.rs", "old\n")
    home.commit()
    for (
        name
    ) in "src/target/a.rs data/target/labels.csv results/run.log build/a.o node_modules/.cache/a".split():
        home.write(f"project/{name}", "a\n")
    home.run("git", "init", "node_modules/clone")
    home.run("git", "-C", "node_modules/clone", "commit", "--allow-empty", "-m", "Unpushed")
    decision = home.decide(command)
    assert decision.verdict == "allow"
    assert list(decision.checkpoint) == [str(home.project / name) for name in saved]
