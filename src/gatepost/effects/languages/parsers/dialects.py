"""How each language that the forgiving parser reads is spelled."""

from gatepost.effects.languages.parsers.tokens import Dialect

_HASH = r"#[^\n]*"
_SLASHES = r"//[^\n]*|/\*(?s:.*?)(?:\*/|\Z)"
_PLAIN = {"'": "string", '"': "string"}
_SHELL_LIKE = {"'": "string", '"': "template", "`": "command"}

JAVASCRIPT_COMMENT = rf"{_SLASHES}|\A#![^\n]*"
PERL = Dialect(
    rf"{_HASH}|(?<=\n)=[a-z](?s:.*?)(?:\n=cut|\Z)|__(?:END|DATA)__(?s:.*)",
    _SHELL_LIKE
    | {"q": "string", "qq": "template", "qx": "command", "qw": "words", "<": "glob"}
    | {"m": "pattern", "qr": "pattern", "s": "substitution", "y": "substitution", "tr": "substitution"},
    name=r"""(?:\$#?|[@%])?[A-Za-z_]\w*|\$[^\s{$)]""",
    interpolation=r"\$\w+(?:\{[\w'\"]+\}|\[\d+\])?|[$@]\{",
    code_in_patterns=r"[$@?]\{",
    here_document=r"""<<~?(?:[A-Za-z_]\w*|'[^'\n]+'|"[^"\n]+"|`\w+`)""",
    members=("->", "::"),
    joins=(".",),
    bare_calls=True,
)
RUBY = Dialect(
    rf"{_HASH}|(?<=\n)=begin(?s:.*?)(?:\n=end|\Z)",
    _SHELL_LIKE
    | {"%q": "string", "%Q": "template", "%x": "command", "%r": "pattern"}
    | {"%w": "words", "%W": "words", "%i": "words"},
    name=r"""[@$]*[A-Za-z_]\w*(?:[?!](?!=))?|\$\S|(?<=[ (,=\[])\?[#'"`](?=[ ;,)\]\n])""",
    interpolation=r"\#\{",
    here_document=r"""<<[~-]?(?:[A-Z_]+|'\w+'|"\w+"|`\w+`)|<<[~-]\w+""",
    code_in_patterns=r"\#\{",
    members=(".", "::", "&."),
    bare_calls=True,
    ends_blocks=True,
)
PHP = Dialect(
    r"(?:#(?!\[)|//)(?:(?!\?>).)*|/\*(?s:.*?)(?:\*/|\Z)|<\?(?:php|=)?|\?>(?s:.*?)(?:<\?(?:php|=)?|\Z)",
    _SHELL_LIKE,
    interpolation=r"\$\w+|\{(?=\$)",
    here_document=r"""<<<['"]?\w+['"]?""",
    has_patterns=False,
    members=("->", "?->", "::", "\\"),
    joins=(".",),
)
LUA = Dialect(
    r"--\[\[(?s:.*?)\]\]|--[^\n]*",
    _PLAIN | {"[[": "string", "[=[": "string", "[==[": "string"},
    has_patterns=False,
    joins=(".",),
    bare_calls=True,
    ends_blocks=True,
)
R = Dialect(_HASH, _PLAIN, name=r"[A-Za-z][\w.]*|`[^`\n]+`", has_patterns=False, members=("::", "$"))
AWK = Dialect(_HASH, {'"': "string"})
LOOSE_PYTHON = Dialect(
    _HASH,
    {prefix + quote: "string" for prefix in ("", "r", "b") for quote in ("'", '"', "'''", '"""')}
    | {"f" + quote: "template" for quote in ("'", '"', "'''", '"""')},
    interpolation=r"(?<!\{)\{(?!\{)",
    members=(".",),
    has_patterns=False,
)
