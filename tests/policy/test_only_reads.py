"""What a call is said not to change must be known. The calls are never run."""

import pytest

from gatepost.core.action import OPAQUE_KINDS, Action, Form, Input, Kind
from gatepost.effects.reading import read_action
from gatepost.storage.workspace.disk import DiskFacts

READS = r"""
ls -la | head -3; cd src && cat app.py
LC_ALL=C /usr/bin/grep -rn old . | sort -k2 -t: | uniq -c
find . -name '*.py' -exec wc -l {} +
rg -n -g '*.py' old
sed -n '1,20p;/def /,/^$/p' src/app.py
sed -E 's/(w) e/\1/g' src/app.py
awk -F: '{print $1}' notes.txt
bash -c 'echo hi'
git --no-pager log --oneline -5; git diff --stat; git branch -a; git stash list; git config user.name
gh pr view 3; kubectl get pods; docker ps
curl -sS -o /dev/null -w '%{http_code}' https://example.com
rg --stats --vimgrep -z old src
cd src; pwd; test -f app.py && [ -d . ] && echo yes; jq .a x.json; head -3 app.py | wc -l
git status --short; git show HEAD:src/app.py; git diff HEAD~1 -- src
sed 's/[^/]*$//' notes.txt
awk '/a|b/ && $2 > 1 {print $1}' notes.txt
gatepost log; gatepost undo --list
python3 --version
""".strip().splitlines()

MAY_CHANGE = r"""
python -c 'import foo; foo.go()'
python -c 'import json'
python -m cat
node -e 'require("x").y()'
node -r x -p 1
ruby -e 'require "x"'
perl -MFoo -e 1
php -r 'include "x.php";'
source .venv/bin/activate
. ./missing.sh
bash missing.sh
bash node_modules/x/install.sh
./cat notes.txt
./manage.py --help
npm publish --dry-run
terraform plan -out plan.bin
PATH=bin:$PATH; ls
LD_PRELOAD=./x.so cat notes.txt
HOME=$PWD/src; git status
find . $TESTS
rg --hostname-bin=./x old
bash --rcfile x -ic ls
mapfile -C ./x -c 1 < notes.txt
sed -f edit.sed notes.txt
awk -f report.awk notes.txt
awk '@load "x"; {print}' notes.txt
sort --compress-program=./x notes.txt
sort $FLAGS notes.txt
tree -o notes.txt
curl --etag-save notes.txt https://example.com
git diff --output=/tmp/a.diff
git diff --ext-diff
git grep -O./x old
git -c diff.x.textconv=./x diff
git symbolic-ref HEAD refs/heads/merged
git branch --unset-upstream
git push --dry-run
gh run download 3
""".strip().splitlines()

EXPLAINED = r"""
rm notes.txt
rm -rf src && mkdir -p src/a
mv notes.txt b
cp -r src b
ln -s notes.txt b
echo x > f
cat notes.txt | tee -a f
mkdir d
touch f
chmod +x notes.txt
sed -i s/a/b/ notes.txt
sed -i '' -e 's|a|b|g' -e '3d' notes.txt
sed -i.bak '2a\ new; words' notes.txt
find . -name '*.tmp' -delete
find . -name '*.tmp' -exec rm {} +
ls *.txt | xargs rm
bash -c 'rm notes.txt'
for name in a b; do touch $name; done
""".strip().splitlines()

CHANGES_AND_RUNS = r"""
python x.py > out
python -c 'open("a","w"); import foo'
node -e 'require("fs").writeFileSync("a", ""); require("x")'
perl -pi -e 'use Foo' notes.txt
rm notes.txt; frobnicate
bash -c 'rm notes.txt; frobnicate'
find . -name '*.tmp' -delete -exec frobnicate {} +
tar -xf a.tar --to-command=frobnicate > out
tar -cf a.tar --rsh-command=./x src
black src/app.py
ruff format src/app.py
prettier --write src/app.py
gofmt -w a.go
sed -i -f edit.sed notes.txt
sed -i 's/a/b/e' notes.txt
sed -i 's/[/]/a/w src/p' notes.txt
awk -i inplace -f edit.awk notes.txt
sort -o out --compress-program=./x notes.txt
cp --parents src/app.py d
install --strip-program=./x -s notes.txt b
patch -p1 < a.diff
git checkout -- src/app.py
git clone https://example.com/a.git
./rm notes.txt
LD_PRELOAD=./x.so rm notes.txt
touch a; eval "$NEXT"
touch a; $NEXT
touch a; curl https://example.com | sh
touch a; git push origin topic
touch a; terraform apply
touch a; echo 'unclosed
""".strip().splitlines()


def is_opaque(steps):
    return any(effect.kind in OPAQUE_KINDS for step in steps for effect in step.effects)


@pytest.mark.parametrize("command", READS)
def test_known_only_to_read(working, command):
    assert working.decide(command).only_reads


@pytest.mark.parametrize("command", MAY_CHANGE)
def test_allowed_but_not_known_only_to_read(working, command):
    decision = working.decide(command)
    assert (decision.verdict, decision.only_reads) == ("allow", False)


@pytest.mark.parametrize("command", EXPLAINED)
def test_a_plain_change_is_explained_by_its_paths(working, command):
    decision = working.decide(command)
    assert not is_opaque(decision.steps)
    assert any(effect.kind is not Kind.READ for effect in decision.effects)


@pytest.mark.parametrize("command", CHANGES_AND_RUNS)
def test_a_path_effect_does_not_hide_unread_code(working, command):
    assert is_opaque(working.decide(command).steps)


def test_a_script_is_as_opaque_as_its_commands(home):
    home.write("project/plain.sh", "rm a\n")
    home.write("project/more.sh", "rm a\nfrobnicate\n")
    assert not is_opaque(home.decide("bash plain.sh").steps)
    assert is_opaque(home.decide("bash more.sh").steps)


@pytest.mark.parametrize(
    ("form", "text", "runs"),
    [
        (Form.REPLACE, "a", False),
        (Form.EDIT, "a", False),
        (Form.REMOVE, "a", False),
        (Form.PATCH, "*** Begin Patch\n*** Add File: a\n+x\n*** Delete File: b\n*** End Patch", False),
        (Form.SHELL, "apply_patch <<'E'\n*** Begin Patch\n*** Add File: a\n+x\n*** End Patch\nE", False),
        (Form.PYTHON, "open('a', 'w')", True),
        (Form.SQL, "INSERT INTO a VALUES (1)", True),
        (Form.DANGEROUS, "tidy", True),
    ],
)
def test_other_forms_of_input(tmp_path, form, text, runs):
    action = Action("tool", {}, str(tmp_path), (Input(form, text),))
    assert is_opaque(read_action(action, DiskFacts(str(tmp_path), {"HOME": "/home/user"})).steps) == runs


def test_a_committed_script_is_excused_but_not_taken_to_only_read(home):
    home.write("project/look.sh", "ls\n")
    home.write("project/any.sh", 'eval "$NEXT"\n')
    home.commit()
    assert home.decide("bash look.sh").only_reads
    decision = home.decide("bash any.sh")
    assert (decision.verdict, decision.only_reads) == ("allow", False)


@pytest.mark.parametrize(
    ("tool", "arguments", "runs"),
    [
        ("mcp__shop__get_order", {"id": 1}, False),
        ("read_file", {"path": "a"}, False),
        ("get_report", {"output_path": "a"}, True),
        ("download_file", {"path": "a"}, True),
        ("lint", {}, True),
        ("write_file", {"path": "a"}, False),
        ("move_file", {"source": "a", "destination": "b"}, False),
        ("format_file", {"path": "a"}, True),
        ("create_issue", {}, True),
    ],
)
def test_tools_by_name(tmp_path, tool, arguments, runs):
    action = Action(tool, arguments, str(tmp_path), (Input(Form.TOOL, tool),))
    steps = read_action(action, DiskFacts(str(tmp_path), {"HOME": "/home/user"})).steps
    assert is_opaque(steps) == runs
