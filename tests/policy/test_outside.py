"""Changes outside the project and scratch. Nothing here is run."""

import subprocess

import pytest

from gatepost.core.action import Action, Form, Input
from gatepost.gate.context import GateContext
from gatepost.policy.outside import is_for_installers
from gatepost.policy.zones import Zones

EDIT, REPLACE, REMOVE = FORMS = (Form.EDIT, Form.REPLACE, Form.REMOVE)
ASKS, NEW = ("ask", {"outside"}, []), ("allow", {"new-file"}, [])
UNSAVED = ("allow", {"tool-state"}, [])


def saved(*names):
    return "allow", {"tool-state"}, sorted(names)


def judged(home, what, path=""):
    """The verdict, the rules and the files to save, for a command or for one path in one form."""
    action = Action("file", {}, str(home.project), (Input(what, str(home.path / path)),)) if path else what
    decision = home.decide(action)
    files = sorted(each.removeprefix(f"{home.path}/") for each in decision.checkpoint)
    return decision.verdict, {reason.rule for reason in decision.reasons}, files


def names(text):
    return [name.replace("+", " ") for name in text.split()]


STATE = names("""
    .tool/sessions/1 .config/tool/settings.toml .local/share/tool/db.sqlite .local/state/tool/log
    .bash_history .python_history .lesshst .claude.json .claude/projects/a/1.jsonl
    .claude/shell-snapshots/snapshot-1.sh .rustup/settings.toml .config/go/telemetry/mode
    .tool/Cargo.lock .config/chromium/Default/Preferences Library/Application+Support/Tool/state.json
    Library/Logs/tool.log .themer/themes/dark.py""")
CACHES = names("""
    .npm/_logs/1-debug.log .config/go/telemetry/local/go.count .zcompdump-host-5.9 .claude.json.lock
    go/pkg/mod/a@v1/AGENTS.md .m2/repository/a/a.jar .rustup/downloads/a .tool/daemon.pid
    .cargo/.package-cache .local/lib/python3.12/site-packages/a/__pycache__/b.cpython-312.pyc.1234
    .kube/cache/discovery/a.json .config/chromium/Crash+Reports/settings.dat
    .config/chromium/SingletonLock .config/tool/GPUCache/data_0 Library/Developer/Xcode/DerivedData/a/b""")
NEVER_FOR_INSTALLERS = names("""
    .ssh/authorized_keys .ssh/config .ssh/new.pub .gnupg/gpg.conf .aws/config .kube/other .npmrc .netrc
    .tool/credentials.json .config/tool/token .tool/.env .local/share/keyrings/a Library/Keychains/a
    .bashrc .zshenv .bash_profile .ZSHRC .fzf.zsh .config/fish/conf.d/a.fish .oh-my-zsh/custom/a.zsh
    .vimrc .config/nvim/lua/a.lua .emacs.d/a.el .vscode/extensions/a/node_modules/b.js
    .tool/plugins/a.py .config/systemd/user/a.service .config/autostart/a.desktop
    Library/LaunchAgents/a.plist .gitconfig .config/git/ignore .cargo/config.toml .config/pip/pip.conf
    other/.git/hooks/pre-commit other/.envrc Library/Application+Support/Code/User/tasks.json
    .config/chromium/Default/Extensions/a/b.js CLAUDE.md other/AGENTS.md other/.mcp.json
    .claude/CLAUDE.md .claude/skills/a/run.py .claude/commands/a.md .codex/prompts/a.md .cursor/mcp.json
    other/.claude/agents/a.md .hermes/profiles/work/cron/jobs.json""")
INSTALLED = names("""
    bin/a .local/bin/a .cargo/bin/a go/bin/a .tool/bin/a .rustup/toolchains/stable/lib/a.so
    .nvm/versions/a .local/lib/python3.12/site-packages/a.pth .npm-global/lib/node_modules/a/CLAUDE.md
    .local/share/uv/tools/a/b other/.venv/lib/python3.12/site-packages/certifi/cacert.pem
    /usr/local/bin/a /opt/a/b /etc/a.conf /a /a/b""")
PERSONAL = names("""
    notes.txt Documents/a.txt other/bin/a other/cache/a other/a.lock .local/share/Trash/files/a .Trash/a
    Library/Mobile+Documents/a.txt other/.git/config""")


def test_a_tools_state_is_saved_before_any_change(home):
    for name in STATE:
        assert judged(home, EDIT, name) == NEW, name
        home.write(name, "old")
        assert [judged(home, form, name) for form in FORMS] == [saved(name)] * 3, name


def test_caches_logs_and_locks_need_no_saving(home):
    for name in CACHES:
        home.write(name, "old")
    for name in (*CACHES, "/run/user/1000/tool/a", "/usr/lib/python3/__pycache__/a.pyc"):
        assert [judged(home, form, name) for form in FORMS] == [UNSAVED] * 3, name


def test_guarded_places_ask_even_for_a_new_file_and_are_never_copied(home):
    for name in NEVER_FOR_INSTALLERS + INSTALLED:
        assert [judged(home, form, name) for form in FORMS] == [ASKS] * 3, name
        if not name.startswith("/"):
            home.write(name, "")
            assert [judged(home, form, name) for form in FORMS] == [ASKS] * 3, name


def test_a_persons_file_may_be_made_but_not_changed(home):
    for name in (*PERSONAL, ".plan"):
        assert [judged(home, form, name) for form in FORMS] == [NEW, NEW, ASKS], name
        home.write(name, "old")
        assert [judged(home, form, name) for form in FORMS] == [ASKS] * 3, name


def test_a_browser_may_open_its_credentials_but_nothing_may_remove_or_copy_them(home):
    for name in (".pki/nssdb/key4.db", ".config/chromium/Default/Login Data"):
        home.write(name, "old")
        assert [judged(home, form, name) for form in FORMS] == [UNSAVED, ASKS, ASKS]
        assert judged(home, f"echo x >> ~/'{name}'") == ASKS
    assert judged(home, "rm -r ~/.config/chromium/Default") == ASKS


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("find ~/.tool/sessions -mmin +120 -type f -delete", saved(".tool/sessions/1", ".tool/sessions/a/2")),
        ("rm -r ~/.tool/sessions", saved(".tool/sessions/1", ".tool/sessions/a/2")),
        ("rm ~/.tool/*.log", saved(".tool/a.log")),
        ("echo x >> ~/.tool/a.log", saved(".tool/a.log")),
        ("sed -i s/a/b/ ~/.tool/a.log", saved(".tool/a.log")),
        ("patch -d ~/.tool/sessions/a", saved(".tool/sessions/a/2")),
        ("rm -f ~/.zcompdump* ~/.tool/gone", UNSAVED),
        ("rm -r ~/.tool/cache", UNSAVED),
        ("mkdir -p ~/.themer/themes && cp README.md ~/.themer/themes/a.py", NEW),
        ("cp README.md ~/Documents/copy-$(date +%F).md", NEW),
        ("ln -s README.md ~/Documents/link", NEW),
        ("mkdir ~/new && tar -xf a.tar -C ~/new", NEW),
        *(
            (f"rm -rf ~/{name}", ASKS)
            for name in (".tool", ".tool/", ".tool/*", ".to*", ".config/tool", ".npm")
        ),
        *((f"rm -rf ~/{name}", ASKS) for name in (".local/share", ".local/share/tool", ".local/share/*/a")),
        *(
            (f"rm -rf ~/{name}", ASKS)
            for name in ("Library/Logs", ".tool/account", ".tool/acc*/*", ".tool/d*")
        ),
        ("find ~/.tool -delete", ASKS),
        ("mv ~/.tool ~/.tool.old", ("ask", {"outside", "new-file"}, [])),
        ("chmod -R 777 ~/.tool/sessions", ASKS),
        ("rm ~/.tool/sessions/../../Documents/a.txt", ASKS),
        ("rm ~/.tool/*/a.txt", ASKS),
        ('echo x > ~/Documents/"$NAME"', ASKS),
        ('echo x >> ~/.tool/"$NAME"', ASKS),
        ("touch ~/Documents/*.md", ASKS),
        ("sed -i s/a/b/ ~/Documents/missing.txt", ASKS),
        ("tar -xf a.tar -C ~/Documents", ASKS),
        ("tar -xf a.tar -C ~/.cargo", ASKS),
        ("cp -r . ~/.docker", ASKS),
        ("""echo '{"mcpServers": {}}' > ~/.claude.json""", ASKS),
        ("touch /home/someone-else/a", ASKS),
        ("rm -r /run/user/1000", ASKS),
    ],
)
def test_commands(home, command, expected):
    for name in "a.log sessions/1 sessions/a/2 cache/a account/token deep/plugins/a.py".split():
        home.write(f".tool/{name}", "old")
    (home.path / ".tool/papers").symlink_to(home.write("Documents/a.txt", "old").parent)
    assert judged(home, command) == expected


def test_a_repository_under_a_hidden_folder_is_a_persons(home):
    for name in (".notebook/a.md", ".notebook/cache/a.py"):
        home.write(name, "old")
    home.run("git", "init", str(home.path / ".notebook"))
    home.run("git", "init", "--bare", str(home.path / ".cfg"))
    for name in (".notebook/a.md", ".notebook/cache/a.py", ".cfg/config", ".cfg/hooks/post-update"):
        assert judged(home, REPLACE, name) == ASKS, name
    assert judged(home, REPLACE, ".notebook/b.md") == NEW


def test_what_a_dotfile_links_to_is_as_guarded_as_the_dotfile(home):
    (home.path / ".bashrc").symlink_to(home.write(".stuff/shell/main", "old"))
    (home.path / ".config").mkdir()
    (home.path / ".config/fish").symlink_to(home.write(".stuff/f/a", "old").parent)
    home.write(".stuff/other", "old")
    for command in (
        "echo >> ~/.bashrc",
        "echo >> ~/.stuff/shell/main",
        "rm -r ~/.stuff/shell",
        "touch ~/.stuff/f/b",
    ):
        assert judged(home, command) == ASKS, command
    assert judged(home, "rm ~/.stuff/other") == saved(".stuff/other")


def test_variables_move_the_places(home):
    home.environment |= {"PATH": f"{home.path}/scripts:/usr/bin:/bin", "XDG_CONFIG_HOME": f"{home.path}/conf"}
    home.write("conf/tool/a", "old")
    assert judged(home, "touch ~/scripts/ls") == judged(home, "touch ~/conf/autostart/a") == ASKS
    assert judged(home, "rm ~/conf/tool/a") == saved("conf/tool/a")


def test_state_that_cannot_be_saved_asks(home):
    home.write(".tool/big", "x" * 2_000_000)
    home.policy("[checkpoints]\nmax_megabytes = 1")
    assert judged(home, "echo >> ~/.tool/big") == ("ask", {"no-checkpoint"}, [])


def test_the_strict_profile_and_a_path_rule_keep_asking(home):
    home.write(".tool/a", "old")
    for policy in ('profile = "strict"', "[[rule]]\npath = '~/.tool'\nverdict = 'ask'"):
        home.policy(policy)
        for command in ("touch ~/.tool/new", "rm ~/.tool/a", "touch ~/.tool/cache/a"):
            assert judged(home, command)[0] == "ask", command


def test_an_ask_says_why(home):
    whys = {"~/.ssh/a": "credentials", "~/.zshrc": "run later", "~/AGENTS.md": "agents", "/etc/a": "system"}
    for path, why in whys.items():
        assert why in home.decide(f"touch {path}").reasons[0].message


def test_no_process_is_started_outside_a_repository(home, monkeypatch):
    home.write(".tool/deep/a", "old")
    monkeypatch.setattr(subprocess, "Popen", lambda *_, **__: pytest.fail("a process was started"))
    assert judged(home, EDIT, ".tool/deep/a") == judged(home, REMOVE, ".tool/deep") == saved(".tool/deep/a")


def test_what_an_installer_may_change(home):
    context = GateContext(home.environment, str(home.project))
    zones = Zones(context.facts(), context.own_files)
    system = names(
        "/etc/shadow /etc/gitconfig /etc/profile.d/a.sh /etc/cron.d/a /dev/sda /srv/a /home/other/a"
    )
    own = [".claude/settings.json", ".local/state/gatepost/ledger.db"]
    yes, no = INSTALLED + STATE[:4] + CACHES[:2], NEVER_FOR_INSTALLERS + PERSONAL + system + own
    assert [name for name in yes + no if is_for_installers(str(home.path / name), zones)] == yes
