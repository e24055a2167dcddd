"""What kind of place a path outside the project and scratch is. Paths here have their symlinks resolved.

Names are compared in small letters, since macOS ignores capitals. Nothing here starts a process.
"""

from __future__ import annotations

import posixpath
import re
from enum import Enum
from typing import NamedTuple

from gatepost.core.paths import and_above, covers, is_within
from gatepost.policy import secrets
from gatepost.policy.zones import Zone, Zones


class Place(Enum):
    """Each value completes "It ...". The most guarded come first."""

    CREDENTIALS = "is where keys or credentials are kept"
    INSTRUCTIONS = "gives agents their instructions or tools"
    RUNS_LATER = "decides what programs run later"
    OTHERS = "belongs to another user or to a service"
    INSTALLED = "is installed code, or a folder of programs"
    SYSTEM = "is in a system folder"
    PERSONAL = "is a person's"
    BROWSER = "is in a browser's profile, among credentials that are never copied"
    STATE = "is a tool's own state"
    CACHE = "is a cache, a log or a lock"


class Link(NamedTuple):
    name: str
    target: str


def _table(names: dict[Place, str]) -> dict[str, Place]:
    """In a name, `+` stands for a space."""
    return {name.replace("+", " "): place for place, text in names.items() for name in text.split()}


def _inside(folders: str, names: str) -> str:
    return " " + " ".join(f"{folder}/{name}" for folder in folders.split() for name in names.split())


_DRAFTS = (".tmp", ".temp", ".part", ".new", ".swp")
_EDITORS = ".config/code .config/code+-+insiders .config/vscodium .config/cursor .config/windsurf"
_AGENTS = """.claude .codex .gemini .hermes .cursor .copilot .agents .continue .codeium .windsurf .qwen .kiro
    .roo .cline .factory .amp .augment .openhands .config/opencode .config/goose .config/amp .config/crush"""
# The longest entry that holds a path decides. `Library/Application Support` is looked up as `.config`.
_IN_HOME = _table(
    {
        Place.CREDENTIALS: """.ssh .gnupg .aws .kube .azure .config/gcloud .config/gh .docker/contexts
            .docker/trust .minikube/certs .local/share/mkcert .config/mkcert .xauthority .k5login .rhosts
            .shosts .erlang.cookie .m2/settings-security.xml .config/1password .config/bitwarden
            .config/bitwarden+cli .config/keepassxc .config/sops library/cookies library/accounts""",
        Place.INSTRUCTIONS: ".agents .config/agents .config/claude/claude_desktop_config.json documents/cline"
        + _inside(
            _AGENTS,
            """agents agent commands command skills rules prompts hooks plugins plugin extensions memories
            output-styles steering workflows instructions microagents recipes policies cron scripts
            config.json config.yaml config.toml settings.json opencode.json opencode.jsonc""",
        )
        + _inside(_EDITORS, "user/prompts"),
        Place.RUNS_LATER: """.profile .bash_login .bash_logout .bash_aliases .bash_completion .zshenv .zlogin
            .zlogout .login .logout .aliases .functions .exports .pam_environment .xsession .forward .mailcap
            .bash .zsh .zfunc .bashrc.d .zshrc.d .profile.d .bash_completion.d .bash_it .oh-my-zsh
            .oh-my-bash .zprezto .zinit .zplug .zim .antigen .antidote .dotfiles .config/fish .config/zsh
            .config/bash .config/nushell .config/powershell .config/xonsh .config/elvish .config/shell
            .config/starship.toml .config/direnv .local/share/direnv .local/share/zinit .local/share/omf
            .local/share/bash-completion .local/share/zsh .local/share/chezmoi .config/chezmoi .config/yadm
            .local/share/yadm .local/share/fish/vendor_conf.d .local/share/fish/vendor_functions.d
            .local/share/fish/vendor_completions.d .config/home-manager .config/nix .config/nixpkgs
            .config/autostart .config/autostart-scripts .config/systemd .local/share/systemd
            .config/environment.d .config/containers/systemd .config/plasma-workspace .config/upstart
            .config/user-tmpfiles.d .local/share/applications .local/share/dbus-1 .config/mimeapps.list
            .local/share/nautilus/scripts .local/share/nautilus-python .config/i3 .i3 .config/sway .xmonad
            .config/hypr .config/awesome .config/openbox .config/lxsession .hammerspoon .config/karabiner
            .gitconfig .gitattributes .gitignore .gitignore_global .git-templates .git-template .git-hooks
            .config/git .config/jj .config/hg .config/husky .config/lazygit
            .vim .config/vim .config/nvim .local/share/nvim .emacs .emacs.d .config/emacs .doom.d
            .config/doom .spacemacs .config/helix .config/kak .config/zed .config/sublime-text/packages
            .tmux .config/tmux .config/kitty .config/alacritty .config/wezterm .config/ghostty .config/zellij
            .cargo/config .cargo/config.toml .config/pip .pip .config/uv/uv.toml .pydistutils.cfg .gdbinit
            .lldbinit .config/gdb .renviron .ghci .config/go/env .config/npm .config/pnpm .config/yarn
            .bundle/config .gradle/init.d .config/mise .tool-versions .docker/cli-plugins .config/nvm
            .ipython/profile_default/startup .jupyter .local/share/jupyter/kernels
            library/launchagents library/scripts library/services library/application+scripts
            library/workflows library/preferences/com.apple.loginitems.plist .config/iterm2/scripts"""
        + _inside(_EDITORS, "user/settings.json user/tasks.json user/keybindings.json"),
        Place.INSTALLED: """bin sbin applications sdk go/bin .local/bin .local/sbin .local/lib .local/lib64
            .local/libexec .local/include .local/opt .local/pipx .rustup/toolchains .cargo/env
            .cargo/env.fish .nvm .fnm .volta .pyenv .rbenv .rvm .nodenv .goenv .jenv .asdf .sdkman .ghcup
            .opam .elan .juliaup .gvm .jdks .gem .bun/install/global .npm-global .node_modules .yarn/releases
            .virtualenvs .venv .venvs .conda/envs .pixi/envs .linuxbrew .nix-profile .dotnet/tools
            .dotnet/sdk .dotnet/shared .dotnet/dotnet .claude/local .config/yarn/global .gradle/jdks
            .config/composer/vendor .composer/vendor miniconda miniconda3 anaconda3 miniforge3 mambaforge
            micromamba library/python library/pnpm library/java library/frameworks library/android/sdk
            android/sdk .config/uv/python .config/uv/tools .config/pipx"""
        + _inside(
            ".local/share", "uv pipx pnpm mise fnm gem mamba virtualenvs flatpak claude/versions pypoetry"
        ),
        Place.PERSONAL: """.trash .local/share/trash .maildir .mail .local/share/mail .local/share/evolution
            .notes .task .private .ecryptfs .wine .var .local/share/docker .local/share/libvirt
            .local/share/gnome-boxes .local/share/containers/storage/volumes .docker/desktop .lima .colima
            .config/mobilesync .config/addressbook .config/signal .config/joplin-desktop .local/share/anki2
            .claude/worktrees .codex/worktrees .cursor/worktrees""",
        Place.BROWSER: """.pki .local/share/pki .mozilla .config/mozilla .config/firefox .config/chromium
            .config/google-chrome .config/google-chrome-for-testing .config/google-chrome-beta
            .config/google-chrome-unstable .config/google/chrome .config/bravesoftware .config/microsoft-edge
            .config/microsoft+edge .config/vivaldi .config/opera""",
        Place.STATE: """library/logs library/preferences library/saved+application+state library/webkit
            .vim/undo .vim/swap .vim/.netrwhist .jupyter/lab/workspaces .jupyter/migrated""",
        Place.CACHE: """go/pkg .m2/repository .m2/wrapper .npm/_logs .npm/_update-notifier-last-checked
            .npm/_prebuilds .npm/_locks .node-gyp .pnpm-store .local/share/pnpm/store library/pnpm/store
            .cargo/git .cargo/.package-cache .cargo/.package-cache-mutate .cargo/.global-cache
            .cargo/.global-cache-journal .rustup/downloads .rustup/tmp .gradle/daemon .gradle/wrapper
            .gradle/native .gradle/.tmp .gradle/workers .gradle/notifications .nuget/packages .ccache
            .conda/pkgs .pub-cache/hosted .julia/compiled .nv .nvm/.cache .pyenv/cache .gem/specs
            .config/go/telemetry/local .config/go/telemetry/upload .local/share/virtualenv
            .local/share/fish/generated_completions library/developer/xcode/deriveddata
            .kube/cache .kube/http-cache .config/gcloud/logs .azure/logs .azure/commands .azure/telemetry
            .gnupg/random_seed .oh-my-zsh/cache .oh-my-zsh/log"""
        # A headless browser makes a profile here for one run.
        + _inside(".config", "chromium-headless google-chrome-headless google-chrome-for-testing-headless"),
    }
)
_ON_SYSTEM = _table(
    {
        Place.SYSTEM: """bin boot dev etc lib lib32 lib64 libx32 nix opt proc run sbin snap sys usr var
            applications library system private cores""",
        Place.OTHERS: "home users root srv var/home var/www var/mail var/root private/var/root",
        Place.INSTALLED: "home/linuxbrew",
        Place.CREDENTIALS: "etc/ssh etc/sudoers etc/sudoers.d",
        Place.INSTRUCTIONS: "etc/claude-code etc/codex etc/gemini-cli library/application+support/claudecode",
        Place.RUNS_LATER: "var/spool/cron library/launchagents library/launchdaemons"
        + _inside(
            "etc",
            """profile profile.d bash.bashrc bashrc zsh zshrc zshenv zprofile fish environment gitconfig
            ld.so.preload rc.local crontab cron.d cron.hourly cron.daily cron.weekly cron.monthly
            xdg/autostart systemd/system systemd/user""",
        ),
        Place.CACHE: "run/lock var/lock",
        Place.PERSONAL: "run/media",
    }
)
_IN_RUNTIME = _table(
    {
        Place.RUNS_LATER: "systemd environment.d",
        Place.CREDENTIALS: "keyring containers/auth.json secrets",
        Place.PERSONAL: "gvfs doc",  # other disks are mounted here
    }
)
_ABOVE_GUARDED = frozenset(
    name.rsplit("/", up)[0]
    for name in (
        *(name for name, place in _IN_HOME.items() if place not in (Place.STATE, Place.CACHE)),
        *map(str.lower, secrets.HOME_STORES),
    )
    for up in range(1, name.count("/") + 1)
)
# The folders in which each tool has one of its own.
_SHARED = frozenset(
    {"", ".config", ".local", ".local/share", ".local/state", "library"}
    | {name for name, place in _IN_HOME.items() if place is Place.STATE and name.startswith("library/")}
)
_MOVED = {
    "XDG_CONFIG_HOME": ".config",
    "XDG_DATA_HOME": ".local/share",
    "XDG_STATE_HOME": ".local/state",
    "CLAUDE_CONFIG_DIR": ".claude",
    "CODEX_HOME": ".codex",
    "COPILOT_HOME": ".copilot",
    "HERMES_HOME": ".hermes",
}
_OFTEN_LINKED = """bin .local/bin .ssh/config .cargo/config.toml .config/git/config .config/fish/config.fish
    .config/nvim/init.lua .claude/CLAUDE.md .claude/skills .claude/commands .claude/agents
    .codex/AGENTS.md""".split()
_DEVICES = ("/dev", "/proc", "/sys")
_FOR_INSTALLERS = (Place.SYSTEM, Place.INSTALLED, Place.STATE, Place.CACHE)

_RUNTIME = re.compile(r"/run/user/\d+(?=/|$)")
_BYTECODE = re.compile(r"/__pycache__(/[^/]+\.pyc(\.\d+)?)?$")
_PACKAGES = re.compile(r"/(site-packages|dist-packages|node_modules)(/|$)")
_FETCHED = re.compile(r"/(site-packages|dist-packages|node_modules|pkg/mod|\.cargo/git)/[^/]+/")
_PROGRAMS = re.compile(r"/(s?bin|shims|libexec|toolchains|\.?venv)(/|$)")
_INSTRUCTS = re.compile(
    r"/((claude|agents?|gemini|qwen|soul|skill)(\.local|\.override)?\.md|[^/]*[.-]instructions\.md"
    r"|\.(cursor|windsurf|cline|roo)rules|\.goosehints|\.aider\.conf\.yml"
    r"|([^/]*[._-])?mcp([._-]?(config|settings|servers))?\.jsonc?)$"
    r"|/\.(claude|codex|gemini|cursor|agents|windsurf|github|opencode|roo|kiro)"
    r"/(agents|commands|skills|rules|prompts|hooks|instructions|workflows|steering)(/|$)|/\.clinerules/"
)
_RUNS_ANYWHERE = re.compile(
    r"\.git/(modules/.+/)?hooks/(?!.*\.sample$)|/\.(husky|githooks)(/|$)"
    r"|/(\.envrc|\.npmrc|\.pre-commit-config\.yaml|\.cargo/config(\.toml)?|\.vscode/(tasks|settings)\.json"
    r"|(site|user)customize\.py)$"
)
_RUNS_IN_STATE = re.compile(
    r"/(plug-?ins?|extensions|addons|hooks|autostart|autoload|startup|completions|(conf|init|rc|env)\.d)(/|$)"
    r"|/((init|env|activate|startup|rc|config)\.(sh|bash|zsh|fish|lua|vim|el|py|js|gradle(\.kts)?)|env"
    r"|(?!src$)[^/]*rc|[^/]*\.(pth|service|timer|desktop|zsh|bash|fish))$"
)
_INSTRUCTS_IN_STATE = re.compile(r"/(skills|commands|rules)(/|$)")
_RUNS_IN_BROWSER = re.compile(
    r"/(extensions/.|native-?messaging-?hosts/.|external extensions/.|policies/.|user\.js$)"
)
_START_UP_FILE = re.compile(r"rc([._-]|$)|profile|^\.gitconfig|^\.zshenv|\.(sh|bash|zsh|lua|conf|pth)(\.|$)")
_STATE_FILE = re.compile(
    r"\.([^/]*[._-]history|histfile|rhistory|lesshst|viminfo|viminf.\.tmp|wget-hsts|z|claude\.json"
    r"|sudo_as_admin_successful|xsession-errors|ds_store)([.*-][^/]*)?$"
)
_CACHE_FILE = re.compile(r"\.zcompdump[^/]*(/|$)")
_CACHE_FOLDER = re.compile(r"/(\.?caches?|cacheddata|(code |gpu|shader|grshader|dawn\w*)cache|crashpad)(/|$)")
_LOCK = re.compile(
    r"/(?!(cargo|yarn|poetry|uv|pdm|pixi|flake|gemfile|pipfile|composer|bun|deno|mix|pubspec)\.lock$)"
    r"([^/]*\.(lock|lck|pid|sock)|lock|lockfile|\.#lk[^/]*)$"
)
_BROWSER_LITTER = re.compile(
    r"/(crash reports|crashes|browsermetrics[^/]*|component_crx_cache|\.?(org\.chromium|com\.google)\.[^/]*"
    r"|scoped_dir[^/]*)(/|$)|/(singleton\w+|devtoolsactiveport|last version|variations|first run|log(\.old)?"
    r"|transportsecurity|network persistent state|[^/]*(-journal|-shm|\.tmp|\.dbtmp|\.pma))$"
)
_BROWSER_SETTINGS = re.compile(r"/((secure )?preferences|local state|bookmarks|prefs\.js|profiles\.ini)$")
_SECRET_NAME = re.compile(
    r"[/._-](credentials?|creds|secrets?|tokens?|passwords?|api_?keys?|cookies|auth|oauth)"
    r"(\.(json|toml|ya?ml|txt|db|ini|sqlite))?(/|$)|/(keys|keyrings?|wallets?|keystores?)(/|$)|\.pem$"
)


class Places:
    """Tells places apart for one decision. It looks for the home's symlinks only once, and only if needed."""

    def __init__(self, zones: Zones) -> None:
        self._facts = facts = zones.facts
        self._home = zones.home.rstrip("/")
        named = {name: facts.real_path(path) for name, path in facts.environment.items() if path[:1] == "/"}
        named = {name: path for name, path in named.items() if not is_within(zones.home, path)}
        self._moved = [Link(usual, named[name]) for name, usual in _MOVED.items() if name in named]
        self._runtime = named.get("XDG_RUNTIME_DIR")
        self._links: list[Link] | None = None

    def of(self, path: str) -> Place:
        """By its name, and by what the disk shows around it."""
        place = self.by_name(path)
        if place in (Place.PERSONAL, Place.STATE) or (place is Place.CACHE and self._is_a_guess(path)):
            place = self.with_links(path)
            return most_guarded(place, self._by_surroundings(path, place))
        return place

    def _is_a_guess(self, cache: str) -> bool:
        """A repository may have a folder of sources that is named `cache`."""
        if (name := self._in_home(cache)) is None or _BYTECODE.search(cache):
            return False
        return _longest(_IN_HOME, _looked_up(name)) is not Place.CACHE

    def _by_surroundings(self, path: str, place: Place) -> Place:
        kind_of, (parent, name) = self._facts.file_type, posixpath.split(path)
        if any(each in self._facts.search_path for each in {path, parent} - {self._home}):
            return Place.INSTALLED
        if parent == self._home and place is Place.STATE and kind_of(path) in ("file", "link"):
            # A dotfile is a person's settings, unless it is known as a tool's own.
            return place if _STATE_FILE.match(name.lower()) else Place.PERSONAL
        folders = [each for each in and_above(path) if not is_within(self._home or "/", each)]
        for folder in folders:
            if place is Place.CACHE and self.by_name(folder) is Place.CACHE:
                continue  # a cache may hold clones
            if kind_of(f"{folder}/HEAD") and kind_of(f"{folder}/objects"):  # a repository, perhaps bare
                is_a_hook = path.startswith(f"{folder}/hooks/") and not path.endswith(".sample")
                return Place.RUNS_LATER if is_a_hook else Place.PERSONAL
            if kind_of(f"{folder}/pyvenv.cfg") and (place is Place.STATE or parent == f"{folder}/bin"):
                return Place.INSTALLED
            if kind_of(f"{folder}/.git"):
                return Place.PERSONAL
        is_new_at_the_top = bool(folders) and folders[-1].count("/") == 1 and not kind_of(folders[-1])
        return Place.SYSTEM if is_new_at_the_top and self._in_home(path) is None else place

    def with_links(self, path: str) -> Place:
        """What a dotfile links to is a person's, and is at least as guarded as that dotfile."""
        names = [link.name + path[len(link.target) :] for link in self.links if is_within(path, link.target)]
        if not names:
            return self.by_name(path)
        return most_guarded(Place.PERSONAL, *map(self.by_name, (path, *names)))

    @property
    def links(self) -> list[Link]:
        if self._links is None:
            facts, home = self._facts, self._home.replace("[", "[[]")
            names = [*facts.matches(f"{home}/.*"), *facts.matches(f"{home}/.config/*")]
            names += [f"{self._home}/{name}" for name in _OFTEN_LINKED]
            links = (Link(name, facts.real_path(name)) for name in names if facts.file_type(name) == "link")
            self._links = [link for link in links if not is_within(self._home, link.target)]
        return self._links

    def by_name(self, path: str) -> Place:
        """Asks nothing of the disk."""
        if (name := self._in_home(path)) is not None:
            # A program leaves its draft behind when it may not rename it, and writes it anew the next time.
            found = _place_in_home(name)
            return Place.STATE if found is Place.PERSONAL and name.endswith(_DRAFTS) else found
        if (name := self._in_runtime(path)) is not None:
            return _longest(_IN_RUNTIME, name.lower()) or Place.CACHE
        if secrets.is_credential_store(path, self._home or "/"):
            return Place.CREDENTIALS
        name = path.lower()
        if _BYTECODE.search(name):
            return Place.CACHE
        place = _longest(_ON_SYSTEM, name[1:].replace("private/etc", "etc", 1))
        if place is None and name.count("/") == 1:
            return Place.SYSTEM
        return place if place and place is not Place.PERSONAL else _anywhere(name) or Place.PERSONAL

    def is_whole(self, path: str) -> bool:
        """Whether it is all that a tool keeps in one place, or a folder above that."""
        if (name := self._in_home(path)) is None:
            return self._in_runtime(path) == "" or path in ("/run/lock", "/var/lock")
        name = _looked_up(name)
        is_a_file = _STATE_FILE.match(name) or _CACHE_FILE.match(name) or _LOCK.search(f"/{name}")
        return name in _SHARED or (posixpath.dirname(name) in _SHARED and not is_a_file)

    def is_shared(self, path: str) -> bool:
        """Whether many tools each have a folder in it."""
        return (name := self._in_home(path)) is not None and _looked_up(name) in _SHARED

    def is_above_guarded(self, path: str) -> bool:
        """Whether a tree that is put here could bring credentials, or what runs later."""
        return (name := self._in_home(path)) is not None and _looked_up(name) in _ABOVE_GUARDED | _SHARED

    def _in_home(self, path: str) -> str | None:
        """Its usual name from the home, even if a variable has moved its folder."""
        for usual, folder in self._moved:
            if is_within(path, folder):
                return usual + path[len(folder) :]
        if not self._home and not path.startswith("/."):  # with `/` for a home, the rest is the system's
            return None
        return path[len(self._home) + 1 :] if is_within(path, self._home) else None

    def _in_runtime(self, path: str) -> str | None:
        folder = found[0] if (found := _RUNTIME.match(path)) else self._runtime
        return path[len(folder) + 1 :] if folder and is_within(path, folder) else None


def is_for_installers(path: str, zones: Zones) -> bool:
    """Whether an allowed installer may change this resolved path unasked. May raise `FactsUnavailable`."""
    is_settings = zones.is_settings(path) and not is_shipped(path, zones)
    if zones.is_records(path) or is_settings or secrets.is_credential_store(path, zones.home):
        return False
    if zones.locate(path)[0] is not Zone.OUTSIDE or any(is_within(path, each) for each in _DEVICES):
        return False
    return Places(zones).of(path) in _FOR_INSTALLERS


def is_shipped(path: str, zones: Zones) -> bool:
    """Whether it is part of a fetched package. Some ship their authors' settings, which no host reads."""
    is_in_use = any(is_within(path, each) or covers(path, each) for each in zones.settings)
    return not is_in_use and bool(_FETCHED.search(path.removeprefix(zones.locate(path)[1].rstrip("/"))))


def most_guarded(*places: Place) -> Place:
    return next(place for place in Place if place in places)


def _longest(table: dict[str, Place], name: str) -> Place | None:
    while name and name not in table:
        name = name.rpartition("/")[0]
    return table.get(name)


def _looked_up(name: str) -> str:
    name = re.sub(r"^library/application support(?=/|$)", ".config", name.lower())
    return re.sub(r"^\.hermes/profiles/[^/]+", ".hermes", name)  # each profile is a home of its own


def _anywhere(path: str) -> Place | None:
    if _PACKAGES.search(path):  # first, since a package may ship a file of any name
        return Place.INSTALLED
    if _INSTRUCTS.search(path):
        return Place.INSTRUCTIONS
    return Place.RUNS_LATER if _RUNS_ANYWHERE.search(path) else None


def _place_in_home(spelled: str) -> Place:
    name = _looked_up(spelled)
    path, listed = f"/{name}", _longest(_IN_HOME, name)
    if listed is Place.CACHE or _BYTECODE.search(path) or _CACHE_FILE.match(name):
        return Place.CACHE
    if listed is Place.BROWSER:
        return _place_in_browser(path)
    is_hidden = name.startswith(".")
    is_a_lock = is_hidden and _LOCK.search(path) and "/.git/" not in path and not _PACKAGES.search(path)
    if is_a_lock and listed in (None, Place.STATE, Place.CREDENTIALS):
        return Place.CACHE
    if secrets.is_in_a_home_store(spelled):
        return Place.CREDENTIALS
    if listed and listed not in (Place.STATE, Place.PERSONAL):
        return listed
    if is_hidden and (packages := _PACKAGES.search(path)) and _RUNS_IN_STATE.search(path[: packages.start()]):
        return Place.RUNS_LATER  # the packages of a plugin
    if place := _anywhere(path):
        return place
    if listed is Place.PERSONAL or not (is_hidden or listed) or "/.git/" in f"{path}/":
        return Place.PERSONAL
    return _place_in_state(path)


def _place_in_browser(path: str) -> Place:
    if _RUNS_IN_BROWSER.search(path):
        return Place.RUNS_LATER
    if _BROWSER_LITTER.search(path) or _CACHE_FOLDER.search(path) or _LOCK.search(path):
        return Place.CACHE
    return Place.STATE if _BROWSER_SETTINGS.search(path) else Place.BROWSER


def _place_in_state(path: str) -> Place:
    """`path` is taken from the home, and begins with a slash."""
    if _STATE_FILE.match(path[1:]):
        return Place.STATE
    if secrets.is_named_like_a_secret(path) or _SECRET_NAME.search(path):
        return Place.CREDENTIALS
    if path.count("/") == 1:
        return Place.RUNS_LATER if _START_UP_FILE.search(path[1:]) else Place.STATE
    if _PROGRAMS.search(path):
        return Place.INSTALLED
    if _INSTRUCTS_IN_STATE.search(path):
        return Place.INSTRUCTIONS
    if _RUNS_IN_STATE.search(path):
        return Place.RUNS_LATER
    return Place.CACHE if _CACHE_FOLDER.search(path) else Place.STATE
