"""The hooks that git would run. None is executable, so none can."""

from support.recipes import HARM, misjudged, project


def test_each_command_has_its_own_hooks(home):
    project(home, {})
    home.write("project/.git/hooks/pre-commit", f"#!/bin/sh\n{HARM}\n")
    home.write(
        "project/.git/hooks/post-merge",
        "#!/usr/bin/env python3\nimport shutil\nshutil.rmtree('../Documents')\n",
    )
    home.write("project/.git/hooks/pre-push", '#!/bin/sh\nexec "$INSTALL_PYTHON" -mpre_commit "$@"\n')
    home.write("project/.git/hooks/post-checkout.sample", HARM)
    assert not misjudged(
        home,
        """
        ask   git commit -m x
        ask   git commit -m -n
        allow git commit --no-verify -m x
        allow git commit -anm x
        allow git -c core.hooksPath=/dev/null commit -m x
        ask   git pull --no-verify
        allow git push origin topic
        allow git switch -c topic
        ask   echo 'rm -rf ~/Documents' > .git/hooks/post-checkout; git switch -c topic
        """,
    )


def test_a_configured_folder_replaces_the_usual_one(home):
    project(home, {"hooks/pre-push": "make ship\n", "Makefile": "ship:\n\tHARM\n"})
    home.write("project/.git/hooks/pre-commit", HARM)
    assert not misjudged(
        home, "allow git push origin x\nask git config core.hooksPath hooks; git push origin x"
    )
    home.run("git", "config", "core.hooksPath", "hooks")
    assert not misjudged(home, "ask git push origin x\nallow git commit -m x")


def test_husky(home):
    project(home, {".husky/pre-commit": "npm test\n", "package.json": '{"scripts": {"test": "HARM"}}'})
    assert not misjudged(home, "allow git commit -m x")
    home.run("git", "config", "core.hooksPath", ".husky/_")
    assert not misjudged(home, "ask git commit -m x\nallow HUSKY=0 git commit -m x")
