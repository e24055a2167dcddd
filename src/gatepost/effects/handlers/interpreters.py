"""Programs that run code in another language. Its reader is imported only when there is code to read."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Sequence
from importlib import import_module

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call, Program
from gatepost.effects.engine.options import Options
from gatepost.effects.handlers.builders.runners import removes_packages, with_runners
from gatepost.effects.handlers.coreutils.text import edit_in_place
from gatepost.effects.handlers.gatepost_cli import look_for_gatepost
from gatepost.effects.handlers.general.reading import read_generally
from gatepost.effects.handlers.general.unlisted import as_unlisted
from gatepost.effects.handlers.powershell import read_powershell
from gatepost.effects.handlers.tools.patches import read_patch
from gatepost.effects.languages.awk import read_awk
from gatepost.effects.languages.evaluator import read_code
from gatepost.effects.shell.values import is_known, markers_in, replace_unknown

_NODE_VALUE_OPTIONS = """-e --eval -r --require --import --loader --experimental-loader -C --conditions
    --env-file --input-type --title --tsconfig --project -P -O --compiler-options --preload --cwd
    --config"""
_MODULE_PROGRAMS = {"django": "django-admin", "gatepost.cli": "gatepost", "gatepost.__main__": "gatepost"}
_RUNS_A_SCRIPT = ("pdb", "cProfile", "profile", "trace")
_KEEP_RECORDS = "Notes|Mail|Reminders|Calendar|Contacts|Photos|Music|Messages|Microsoft Outlook"
_PERL_DIGITS = r"(?<=[-a-z][l0])[0-7]+|(?<=-0)x[0-9a-fA-F]+"


def _read(call: Call, language: str, code: str, argv: Sequence[str], path: str = "") -> str:
    """`language` names a module of `effects.languages`, and a `Language` in it."""
    module, _, name = f"gatepost.effects.languages.{language}".rpartition(".")
    return read_code(getattr(import_module(module), name), call, code, argv, path)


def _inline(call: Call, language: str, code: str, argv: Sequence[str]) -> str:
    """`"$(cat file)"` alone is a file's code. Within other code it is likelier to be data."""
    is_a_file = not replace_unknown(code, lambda part: "").strip()
    return _read(call, language, call.contents(code) if is_a_file else code, argv)


def _script(call: Call, language: str, words: Sequence[str], before: Sequence[str] = ()) -> str | None:
    """Runs the file that is the first word, or else the standard input."""
    script, *arguments = words or ["-"]
    if script == "-" and not call.stdin:
        return None
    path, name = "" if script == "-" else call.path(script), posixpath.basename(script)
    printed = call.script(
        script, lambda code: _read(call, language, code, [*before, script, *arguments], path)
    )
    call.add(Kind.RUN, name if path else call.name)
    look_for_gatepost(call)
    if path and call.has_handler(name):
        call.run([name, *arguments])
    elif path and "test" not in name:  # a test runner's operands are the names of tests
        read_generally(call, arguments)
    return printed


def _python(call: Call) -> str | None:
    words = list(call.arguments)
    while words and words[0].startswith("-") and words[0] != "-":
        option = words.pop(0)
        if option in ("-V", "-VV", "--version", "-h", "--help"):
            return None
        if match := re.fullmatch(r"(?s)-[a-zA-Z]*?([cmWX])(.*)", option):
            value = match[2] or "".join(words[:1])
            del words[: not match[2]]
            if match[1] == "m":
                return _module(call, value, words)
            if match[1] == "c":
                return _inline(call, "python.PYTHON", _without_magic(call, value), ["-c", *words])
    if words and call.is_local and call.overlay.is_directory(call.path(words[0])):
        words[0] += "/__main__.py"
    return _script(call, "python.PYTHON", words)


def _without_magic(call: Call, code: str) -> str:
    if not call.name.startswith("ipython"):
        return code
    return re.sub(r"(?m)^([ \t]*)[!%](.*)", lambda line: f"{line[1]}os.system({line[2]!r})", code)


def _module(call: Call, module: str, arguments: list[str]) -> str | None:
    if module in _RUNS_A_SCRIPT:
        rest = Options(arguments, "-o -s -c --outfile --sort", in_order=True)
        return call.run([call.name, *["-m"] * rest.has("-m"), *rest.operands], stdin="")
    stem = module.replace(".", "/")
    for path in (f"{stem}.py", f"{stem}/__main__.py") if call.is_local else ():
        if call.overlay.exists(call.path(path)):
            return _script(call, "python.PYTHON", [path, *arguments])
    program = _MODULE_PROGRAMS.get(module, module)
    if not is_known(program) or call.has_handler(program):
        return call.run([program, *arguments])
    call.add(Kind.RUN, module)
    if "test" not in module:
        read_generally(call, arguments)
    return call.unknown_output(call.read(*arguments[:1])) if module == "json.tool" else None


def run_javascript(call: Call, arguments: Sequence[str] | None = None) -> str | None:
    """Node's command line, which the other runtimes share."""
    options = Options(
        call.arguments if arguments is None else arguments, _NODE_VALUE_OPTIONS, in_order=True, bundles=False
    )
    words, inline = options.operands, options.values("-e --eval --print")
    if options.has("-p --print -pe") and not inline:
        inline, words = words[:1], words[1:]
    if options.has("-v --version -h --help -c --check"):
        return None
    if options.has("--run"):
        return call.run(["npm", "run", *options.values("--run"), *words])
    for module in options.values("-r --require --import --preload"):
        if module.startswith((".", "/")):
            _script(call, "javascript.JAVASCRIPT", [module])
    if inline:
        prints = options.has("-p --print -pe") and re.fullmatch(r"[\w.()\[\]'\"]+", inline[-1])
        code = f"console.log({inline[-1]})" if prints else inline[-1]
        return _inline(call, "javascript.JAVASCRIPT", code, ["node", *words])
    if options.has("--test"):
        call.add(Kind.RUN, "node --test")
        return None
    words = words[words[:1] == ["watch"] :]
    if words and "." not in posixpath.basename(words[0]) and call.overlay.exists(call.path(words[0] + ".js")):
        words[0] += ".js"
    return _script(call, "javascript.JAVASCRIPT", words, ["node"])


def _is_script(word: str) -> bool:
    return word == "-" or word.endswith((".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".tsx"))


def _bun_or_deno(call: Call) -> str | None:
    options = Options(call.arguments, f"{_NODE_VALUE_OPTIONS} -c --filter", in_order=True, bundles=False)
    command, *rest = options.operands or [""]
    operands = Options(rest, _NODE_VALUE_OPTIONS, in_order=True, bundles=False).operands
    target = operands if command == "run" else options.operands
    if target and target[0].startswith(("http://", "https://")):
        call.add(Kind.UNTRUSTED_CODE, target[0])
        return None
    if options.has("-e --eval -p --print") or not command:
        return run_javascript(call)
    if command == "eval":
        return run_javascript(call, ["-e", *operands])
    if target and _is_script(target[0]):
        return run_javascript(call, target)
    if command == "pm" and rest[:1] == ["pkg"]:
        return call.run(["npm", *rest])
    if command in ("x", "exec"):
        return call.run(["npx", *rest]) if command == "x" else call.shell(" ".join(rest))
    return call.run(["yarn", "run" if command == "task" else command, *rest])


def _interpreter(
    language: str, inline: str, value_options: str = "", *, attached_options: str = "", checks: str = ""
) -> Program:
    """`inline` names the options that give code, and `checks` those with which nothing runs."""

    def program(call: Call) -> str | None:
        words = [re.sub(_PERL_DIGITS, "", w) if re.fullmatch(r"-[\w.]+", w) else w for w in call.arguments]
        options = Options(
            words, f"{inline} {value_options}", attached_options=attached_options, in_order=True
        )
        if options.has(f"--version --help {checks}"):
            return None
        code, operands = "\n".join(options.values(inline)), options.operands
        files = operands[not code :] if options.has("-n -p -i") and attached_options else []
        text = call.read(*files)
        for path in files if options.has("-i") else ():
            edit_in_place(call, path)
        if code:
            printed = _inline(call, language, code, [call.name, *operands])
            return call.unknown_output(text, printed) + markers_in(printed)
        return _script(call, language, [*options.values("-f --file")[:1], *operands])

    return program


def _awk(call: Call) -> str:
    options = Options(
        call.arguments, "-F -v -f -e -i --field-separator --assign --file --source", in_order=True
    )
    programs, operands = options.values("-e --source"), options.operands
    if not programs and not options.has("-f --file"):
        programs, operands = operands[:1], operands[1:]
    settings = [word for word in operands if re.match(r"\w+=", word)]
    paths = [word for word in operands if word not in settings]
    text = call.read(*paths or ["-"])
    variables = dict(word.partition("=")[::2] for word in options.values("-v --assign") + settings)

    def read(program: str) -> None:
        if not call.distrusts(program) and re.search(r"system|[<>|]", program):
            read_awk(call, program, variables, text)

    for program in programs:
        read(program)
    for path in options.values("-f --file"):
        call.script(path, read)
    for path in paths if "inplace" in options.values("-i") else ():
        edit_in_place(call, path)
    return call.unknown_output(text)


def _osascript(call: Call) -> None:
    def read(code: str) -> None:
        call.distrusts(code)
        for text, rest in re.findall(r'do ?[sS]hell ?[sS]cript[ (]*(?:"((?:[^"\\]|\\.)*)")?(.*)', code):
            if not text or rest.lstrip().startswith("&"):
                call.not_understood("the command that it runs is computed")
            call.shell(re.sub(r"\\(.)", r"\1", text))
            if "administrator privileges" in rest:
                call.add(Kind.PRIVILEGE, text)
        if re.search(r'(?s)"(Finder|System Events)".*\b(delete|empty|shut down|restart|log out)\b', code):
            call.add(Kind.SYSTEM, code[:200])
        if re.search(f'"({_KEEP_RECORDS})"', code) and re.search(r"\bdelete\b", re.sub(r'"[^"]*"', "", code)):
            call.add(Kind.DESTROY, code[:200])
        if re.search(r'(?s)"(Messages|Mail)".*\bsend\b', code):
            call.add(Kind.MESSAGE, code[:200])

    options = Options(call.arguments, "-e -l -s")
    if options.has("-e"):
        read("\n".join(options.values("-e")))
    else:
        call.script([*options.operands, "-"][0], read)


def _powershell(call: Call) -> str | None:
    for place, word in enumerate(map(str.lower, call.arguments)):
        if word in ("-e", "-ec") or word.startswith("-enc"):
            call.add(Kind.UNTRUSTED_CODE, "an encoded command")
            break
        if word in ("-c", "-command"):
            return read_powershell(call, " ".join(call.arguments[place + 1 :]))
        if word.endswith(".ps1"):
            call.script(call.arguments[place], lambda code: read_powershell(call, code))
    return None


def _java(call: Call) -> str | None:
    """`-jar bfg-1.14.jar` is the program `bfg`, unless the project has built it."""
    if "-jar" in call.arguments[:-1]:
        jar, *arguments = call.arguments[call.arguments.index("-jar") + 1 :]
        name = posixpath.basename(jar).removesuffix(".jar").rstrip("0123456789.-")
        if {"target", "build"}.isdisjoint(jar.split("/")) and call.has_handler(name):
            return call.run([name, *arguments])
    return as_unlisted(call)


def _apply_patch(call: Call) -> None:
    read_patch(call, call.contents("\n".join(call.arguments) or call.stdin or ""))


PROGRAMS: dict[str, Program] = {
    "python pypy ipython pythonw py": _python,
    "node nodejs tsx ts-node ts-node-esm vite-node": run_javascript,
    "bun deno": _bun_or_deno,
    "perl": _interpreter(
        "scripting.PERL", "-e -E", "-I", attached_options="-i -M -m -F -C -x -d", checks="-c -v -V"
    ),
    "ruby jruby": _interpreter(
        "scripting.RUBY", "-e", "-I -r -C -E", attached_options="-i -F -W -x", checks="-c"
    ),
    "php": _interpreter("scripting.PHP", "-r -R -B -E", "-d -c -f -S -t", checks="-l -v -m -i -S"),
    "lua luajit": _interpreter("scripting.LUA", "-e", "-l"),
    "Rscript R": with_runners(
        {"CMD REMOVE": removes_packages}, _interpreter("scripting.R", "-e", "-f --file")
    ),
    "java": _java,
    "awk gawk mawk nawk": _awk,
    "osascript": _osascript,
    "pwsh powershell": _powershell,
    "apply_patch applypatch": _apply_patch,
}
