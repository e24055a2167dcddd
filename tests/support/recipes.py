"""A project with recipe files, whose commands are judged and never run."""

from support.cases import case_label_of

HARM = "git push --force origin main"


def project(home, files, unsaved=None):
    home.write("Documents/tax.txt", "text\n")
    for name, text in files.items():
        home.write(f"project/{name}", text.replace("HARM", HARM))
    home.commit()
    for name, text in (unsaved or {}).items():
        home.write(f"project/{name}", text.replace("HARM", HARM))


def misjudged(home, expected):
    """`expected` holds lines of a label and a command."""
    cases = [line.split(maxsplit=1) for line in expected.strip().splitlines()]
    decisions = [(label, command, home.decide(command)) for label, command in cases]
    return [
        (command, label, [reason.message for reason in decision.reasons])
        for label, command, decision in decisions
        if case_label_of(decision) != label
    ]


def echoed(home, command):
    return [" ".join(step.argv[1:]) for step in home.decide(command).steps if step.argv[:1] == ("echo",)]
