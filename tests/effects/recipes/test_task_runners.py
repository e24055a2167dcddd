"""justfiles, Taskfiles and mise's tasks."""

from support.recipes import echoed, misjudged, project

JUSTFILE = """set dotenv-load
set shell := ["bash", "-uc"]
import 'more.just'
import? 'missing.just'
mod ops
alias s := ship
out := "build"
docs := home_directory() / "Documents"
mode := if out == "build" {
  "usual"
} else { "other" }
export STAGE := env("STAGE", 'dev')

# The first is the default.
build:
    @echo {{ mode }} $STAGE {{{{x}}

clean dir=out:
    -rm -rf {{dir}}

tidy: (clean docs)

after: build && ship

[confirm("Sure?")]
ship:
    HARM

shebang:
    #!/usr/bin/env bash
    cd {{docs}}
    rm tax.txt

apart:
    cd {{docs}}
    rm -f tax.txt

python:
    #!/usr/bin/env python3
    import shutil
    shutil.rmtree("{{docs}}")

from-env:
    rm -rf "$WHERE"

@test *args:
    pytest {{args}}

[windows]
lint:
    HARM

[unix]
lint:
    ruff check
"""

TASKFILE = """version: '3'
dotenv: ['.env']
includes:
  ops: {taskfile: ./ops, dir: ./ops}
  gone: {taskfile: ./gone.yml, optional: true}
vars:
  OUT: '{{.OUT | default "build"}}'
  COMMIT: {sh: git rev-parse HEAD}
tasks:
  default: echo {{.OUT}} {{if eq .OUT "build"}}usual{{else}}other{{end}}
  clean:
    cmds: ['rm -rf {{.OUT}}']
  tidy:
    aliases: [t]
    cmds:
      - task: remove
        vars: {WHAT: '{{.HOME}}/Documents'}
  remove: {cmd: 'rm -rf {{.WHAT}}'}
  ship: [HARM]
  ci: {deps: [clean, ship]}
  there: {dir: ../Documents, cmds: [rm tax.txt]}
  later: {cmds: [{defer: HARM}]}
  each: {cmds: [{for: [build, ../Documents], cmd: 'rm -r {{.ITEM}}'}]}
  git: git {{.CLI_ARGS}}
  from-env: rm -rf "$WHERE"
  windows: {platforms: [windows], cmds: [HARM]}
  release: go build ./...
"""

MISE = """[vars]
docs = "{{env.HOME}}/Documents"
[env]
_.file = ".env"
[tasks]
build = "cargo build"
git = "git"
[tasks.tidy]
alias = "t"
run = ["echo one", "rm -rf {{vars.docs}}"]
[tasks.ci]
depends = ["build", "db:*"]
[tasks.there]
dir = "{{config_root}}/../Documents"
run = "rm tax.txt"
[tasks.from-env]
run = 'rm -rf "$WHERE"'
"""
DOTENV = {".env": "WHERE=../Documents\n"}


def test_a_justfile(home):
    files = {
        "justfile": JUSTFILE.replace("\n", "\r\n"),
        "more.just": "more:\n  HARM\n",
        "ops/mod.just": "up:\n  rm -r ../../Documents\n",
    }
    project(home, files, DOTENV)
    assert echoed(home, "just") == ["usual dev {{x}}"]
    assert not misjudged(
        home,
        """
        allow just build clean
        allow just lint
        allow just test ship
        allow just apart
        allow just --dry-run ship
        ask   just build ship
        ask   just s
        ask   just clean ~/Documents
        ask   just out=../Documents clean
        ask   just --set out ../Documents clean
        ask   just tidy
        ask   just after
        ask   just shebang
        ask   just python
        ask   just from-env
        ask   just more
        ask   just ops up
        ask   just ops::up
        ask   cd ops && just tidy
        """,
    )


def test_a_taskfile(home):
    ops = "version: '3'\ntasks:\n  up: {cmds: [{task: inner}]}\n  inner: rm -r ../../Documents\n"
    project(
        home, {"Taskfile.yml": "\ufeff" + TASKFILE, "ops/Taskfile.yml": ops}, DOTENV | {"broken.yml": "a: ["}
    )
    assert echoed(home, "task") == ["build usual"]
    assert not misjudged(
        home,
        """
        allow task clean windows release
        allow task --dry ci
        allow task git -- status
        ask   task git -- push --force
        ask   task clean OUT=../Documents
        ask   task t
        ask   task ci
        ask   task there
        ask   task later
        ask   task each
        ask   task from-env
        ask   task ops:up
        ask   task -d ops up
        unread task -t broken.yml
        """,
    )


def test_mise_tasks(home):
    files = {
        "mise.toml": MISE,
        "mise-tasks/db/fill": "#!/bin/sh\nHARM\n",
        ".mise/tasks/check.sh": '#!/bin/sh\n#MISE depends=["tidy"]\necho\n',
    }
    project(home, files, DOTENV)
    assert not misjudged(
        home,
        """
        allow mise run build
        allow mise install
        allow mise run -n tidy
        ask   mise run build ::: t
        ask   mise tidy
        ask   mise run ci
        ask   mise run check
        ask   mise run there
        ask   mise run from-env
        ask   mise run git -- push --force
        """,
    )
