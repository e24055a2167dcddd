"""Random bash. Its only command is `m`, and each call has a number of its own as first argument."""

import itertools
import random
import re

# Each <name> is replaced by one of that name's rules. The first is the way out when it is deep.
RULES = {
    "list": [
        "<command>",
        "<command>; <command>",
        "<command> && <command>",
        "<command> ||\n<command>",
        "<command> | <simple>",
        "! <simple>",
        "<command> # it's ) \" `\n<command>",
        "<command> \\\n  && <command>",
        "<document><command>",
    ],
    "command": [
        *["<simple>"] * 10,
        "( <list> )",
        "{ <list>; } <redirect>",
        "if <list>; then <list>; else <list>; fi",
        "for v in <word> b; do <list>; done",
        "while read -r v; do <list>; done <<< a",
        "for ((i = 0; i < 1; i++)); do <list>; done",
        "case <word> in a | <word>) <list>;; (*) <list>;& b) <simple>;; esac",
        "[[ -n <word> && a == <word> ]]",
        "[[ a =~ ^(b|$( <list>))c ]]",
        "(( 1 + $(m <n> <plain>) + 1 ))",
        "a[$( <list>)+0]=<word>",
        "a=(<word> # )\n<word>)",
        "export e=<word>",
        "time <simple>",
    ],
    "simple": ["m <n>", "m <n> <word>", "m <n> <word> <redirect> <word>", "v=<word> m <n> \\\n <word>"],
    "redirect": ["2>&1", "<<< <word>", "3<&0", "< <( <list>)", "2> <plain>"],
    "document": [
        "m <n> <<'E<same>'\nit's ) \" $(m 0) `\n E<same>\nE<same>\n",
        "m <n> <<E<same> | m <n>\n' \\$(m 0) <quoted> \"\nE<same>\n",
        "m <n> <<-E<same>\n\t# $(<simple>)\n\tE<same>\n",
    ],
    "word": ["<plain>", "<piece>", "<piece>", "<piece><piece>"],
    "plain": ["a", "-b", "c.d", "e=f", "g#h", "i\\ j", "k\\\nl", "\\;", "é"],
    "piece": [
        "<plain>",
        "'$(m 0) \" \\'",
        "$'\\'\\x41\\n'",
        '"<quoted>"',
        '"<quoted><quoted>"',
        "$( <list>)",
        "<( <list>)",
        "`m <n> \\`m <n>\\``",
        "${u:-<operand>}",
        "${HOME/<operand>/<operand>}",
        "${HOME#<operand>}",
        "${a[$( <list>)+0]}",
        "$((1 + (2 * $(m <n> <plain>)+1)))",
        "$v",
    ],
    "operand": ["<plain>", "'}'", '"<quoted>"', "$( <list>)", "`m <n>`", "${u:-<operand>}"],
    "quoted": [
        "a b",
        "' # ) ; ",
        '\\"\\$\\a\\\\',
        "$( <list>)",
        "$(<document>)",
        '`m <n> "a"`',
        "${u:-$( <list>)}",
        "${v}",
    ],
}
_DEEPEST = 7
_DAMAGE = [*"\"'`\\#(){}[]$;&|<! \n", "\\\n", "\\\n", "\\\n", "$(", "${", "((", "))"]


def script(seed: int) -> str:
    choose, numbers = random.Random(seed).choice, itertools.count(1)

    def grow(name: str, depth: int) -> str:
        if name == "n":
            return str(next(numbers))
        rule = RULES[name][0] if depth > _DEEPEST else choose(RULES[name])
        rule = rule.replace("<same>", f"{next(numbers)}_")
        return re.sub(r"<([a-z]+)>", lambda match: grow(match[1], depth + 1), rule)

    return grow("list", 0)


def damaged(seed: int) -> str:
    """A script with a character or two put in or taken out."""
    text, chance = script(seed), random.Random(seed)
    for _ in range(chance.randint(1, 2)):
        at = chance.randrange(len(text))
        text = text[:at] + (chance.choice(_DAMAGE) + text[at:] if chance.random() < 0.7 else text[at + 1 :])
    return text
