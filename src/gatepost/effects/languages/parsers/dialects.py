"""How each language that the forgiving parser reads is spelled."""

from gatepost.effects.languages.parsers.tokens import Dialect

_HASH = r"#[^\n]*"
_SLASHES = r"//[^\n]*|/\*(?s:.*?)(?:\*/|\Z)"
_PLAIN = {"'": "string", '"': "string"}
_SHELL_LIKE = {"'": "string", '"': "template", "`": "command"}

JAVASCRIPT = Dialect(rf"{_SLASHES}|\A#![^\n]*", _PLAIN | {"`": "template"}, interpolation=r"\$\{")
PERL = Dialect(
    rf"{_HASH}|(?<=\n)=[a-z](?s:.*?)(?:\n=cut|\Z)|__(?:END|DATA)__(?s:.*)",
    _SHELL_LIKE
    | {"q": "string", "qq": "template", "qx": "command", "qw": "words", "<": "glob"}
    | {"m": "pattern", "qr": "pattern", "s": "substitution", "y": "substitution", "tr": "substitution"},
    name=r"""(?:\$#?|[@%])?[A-Za-z_]\w*|\$[^\s{$]""",
    interpolation=r"\$\w+(?:\{[\w'\"]+\}|\[\d+\])?|\$\{",
    here_document=r"""<<~?(?:[A-Z_]+|'\w+'|"\w+")""",
    members=("->", "::"),
    joins=(".",),
    bare_calls=True,
)
RUBY = Dialect(
    rf"{_HASH}|(?<=\n)=begin(?s:.*?)(?:\n=end|\Z)",
    _SHELL_LIKE | {"%q": "string", "%Q": "template", "%x": "command", "%w": "words", "%r": "pattern"},
    name=r"[@$]*[A-Za-z_]\w*(?:[?!](?!=))?|\$\S",
    interpolation=r"\#\{",
    here_document=r"""<<[~-]?(?:[A-Z_]+|'\w+'|"\w+")""",
    members=(".", "::"),
    bare_calls=True,
    ends_blocks=True,
)
PHP = Dialect(
    rf"{_HASH}|{_SLASHES}|<\?(?:php|=)?|\?>(?s:.*?)(?:<\?(?:php|=)?|\Z)",
    _SHELL_LIKE,
    interpolation=r"\$\w+|\{(?=\$)",
    here_document=r"""<<<['"]?\w+['"]?""",
    has_patterns=False,
    members=("->", "::", "\\"),
    joins=(".",),
)
LUA = Dialect(
    r"--\[\[(?s:.*?)\]\]|--[^\n]*",
    _PLAIN | {"[[": "string"},
    has_patterns=False,
    joins=(".",),
    bare_calls=True,
    ends_blocks=True,
)
R = Dialect(_HASH, _PLAIN, name=r"[A-Za-z][\w.]*", has_patterns=False, members=("::", "$"))
AWK = Dialect(_HASH, {'"': "string"})
LOOSE_PYTHON = Dialect(
    _HASH,
    {prefix + quote: "string" for prefix in ("", "r", "b") for quote in ("'", '"', "'''", '"""')}
    | {"f" + quote: "template" for quote in ("'", '"', "'''", '"""')},
    interpolation=r"\{",
    members=(".",),
    has_patterns=False,
)
