"""Size changes no verdict. The calls are judged, never run."""

import pytest
from support.large import COMMANDS, FILES, PLACES, SHAPES

from gatepost.storage.workspace.git import Git


def assert_judged(home, shape, size, place):
    decision = home.decide(shape.text(size, place))
    stops = {reason.message for reason in decision.reasons if reason.verdict != "allow"}
    assert len(stops) == (place is not None), sorted(stops)[:3]
    assert all(shape.reason in stop for stop in stops)


@pytest.mark.parametrize("name", SHAPES)
def test_a_risky_part_is_the_only_reason(working, name):
    for place in PLACES.values():
        assert_judged(working, SHAPES[name], 20, place)


@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name in SHAPES if ", by" not in name or name.endswith(";")])
def test_at_full_size(working, name):
    for place in (None, *PLACES.values()):
        assert_judged(working, SHAPES[name], SHAPES[name].size, place)


@pytest.mark.parametrize("count", [10, 150, pytest.param(COMMANDS, marks=pytest.mark.slow)])
def test_many_removals_ask_git_once_and_save_only_what_they_lose(home, monkeypatch, count):
    for name in [*FILES[:count], "old/kept.txt"]:
        home.write(f"project/{name}", "old\n")
    home.commit()
    lost = [str(home.write(f"project/{name}", "new\n")) for name in (FILES[count // 2], "old/new/a.txt")]
    for name in ("kept.txt", "new.txt", "f0.txt.bak"):
        home.write(f"project/old/{name}", "new\n")
    asked, records = [], Git.records
    monkeypatch.setattr(
        Git, "records", lambda *given, **more: asked.append(given[2]) or records(*given, **more)
    )
    decision = home.decide(SHAPES["rm, by ;"].text(count) + "; rm -r old/new")
    assert (decision.verdict, list(decision.checkpoint)) == ("allow", lost)
    assert asked.count("status") == 1


def test_a_variable_is_still_known_after_hundreds_more(working):
    padding = "".join(f"v{n}={n}; " for n in range(300))
    decision = working.decide(f'd=/tmp/a; {padding} if m; then d=~/Documents; {padding} fi; rm -r "$d"')
    assert [reason.rule for reason in decision.reasons] == ["outside"]


def test_a_list_that_outgrows_its_limit_is_no_longer_known(working):
    code = "import shutil\np = [" + '"/tmp/a",' * 2000 + ']\np.append("/srv/b")\nshutil.rmtree(p[-1])'
    assert working.decide(f"python3 -c '{code}'").verdict != "allow"
