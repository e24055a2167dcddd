"""JavaScript and TypeScript: what the libraries of Node, Deno and Bun do."""

from __future__ import annotations

import ast
import posixpath

from gatepost.effects.languages.filters import filtered
from gatepost.effects.languages.libraries import files, processes, secrets, services, strings
from gatepost.effects.languages.parsers.javascript import parse
from gatepost.effects.languages.use import Language, Sink, Use, table
from gatepost.effects.languages.values import (
    NUMBER,
    UNKNOWN,
    Function,
    Symbol,
    Value,
    concatenate,
    elements,
    literal,
)

_SAME_AS = {"fs/promises": "fs", "fs-extra": "fs", "graceful-fs": "fs", "node-fetch": "fetch"}
_ENDINGS = ("", ".js", ".mjs", ".cjs", ".ts", "/index.js")


def _require(use: Use) -> Value:
    name = literal(use.value(0)).removeprefix("node:") or UNKNOWN.name
    use.evaluator.note_import(name)
    if name.startswith((".", "/")) and not name.endswith(".json"):
        path = posixpath.join(literal(_dirname(use)), name)
        use.evaluator.load(name, [path + ending for ending in _ENDINGS])
    return Symbol(_SAME_AS.get(name, name))


def _dirname(use: Use) -> Value:
    own = use.scopes[0].get("__file__") if use.scopes else use.evaluator.path
    return posixpath.dirname(literal(own)) or use.call.state.cwd


def _then(use: Use) -> Value:
    return use.evaluator.invoke(use.value(1), [use.value(0)])


def _filter(use: Use) -> Value:
    items = strings.each(use)
    match use.block:
        case Function(ast.FunctionDef(args=ast.arguments(args=[ast.arg(name), *_]), body=[test])):
            body = test.value if isinstance(test, ast.Return) else test
            return [filtered(item, name, body) for item in elements(items)]
    return items


def _slice(use: Use) -> Value:
    owner, start = use.value(0), use.value(1)
    return owner[start:] if isinstance(owner, list) and isinstance(start, int) else None


def _buffer(use: Use) -> Value:
    return strings.decodes(use) if use.value(1) in ("base64", "base64url", "hex") else use.value(0)


def _with_callback(sink: Sink) -> Sink:
    """Node's functions may hand their result to a last argument, after an error."""

    def with_callback(use: Use) -> Value:
        result = sink(use.given([each for each in use.arguments if not isinstance(each, Function)]))
        use.evaluator.invoke(use.block, [UNKNOWN, result])
        return result

    return with_callback


def _in_both_forms(functions: dict[str, Sink]) -> dict[str, Sink]:
    return {
        f"{name} {name}Sync": _with_callback(sink)
        for names, sink in functions.items()
        for name in names.split()
    }


_FILES = _in_both_forms(
    {
        "rm unlink remove rmdir": files.deletes,
        "emptyDir": lambda use: files.deletes(use.given([concatenate(use.value(0), "/*")])),
        "writeFile appendFile outputFile writeJson writeTextFile": files.writes,
        "readFile readJson readTextFile createReadStream": files.reads,
        "createWriteStream": lambda use: files.opens(use.given([use.value(0), use.option("flags") or "w"])),
        "open": files.opens,
        "truncate": files.truncates,
        "mkdir ensureDir chmod chown": files.touches,
        "mkdtemp": lambda use: concatenate(use.value(0), NUMBER),
        "makeTempDir": lambda use: files.temporary(use).path,
        "copyFile cp copy": files.copies,
        "rename move": files.moves,
        "symlink": files.links,
        "readdir": files.lists_names,
        "glob": files.globs,
        "realpath": strings.absolute,
    }
)
_FUNCTIONS = table(
    {
        "require import": _require,
        "module.createRequire": strings.constant(Symbol("require")),
        "eval Function vm.runInThisContext vm.runInNewContext": processes.evaluates,
        "fetch": services.fetches,
        "console.log console.info console.error console.dir console.table": strings.prints,
        "String String.raw util.promisify url.fileURLToPath Array.from": strings.first,
        "Object.keys": strings.members,
        "dotenv.config": strings.env_file,
        "atob": strings.decodes,
        "Buffer.from": _buffer,
        "Date.now Math.random": strings.constant(NUMBER),
        "rimraf rimraf.sync rimraf.rimraf rimraf.rimrafSync del.deleteSync del.deleteAsync": files.deletes,
        "glob.sync glob.globSync glob.glob fast-glob.sync": files.globs,
        "execa execa.execa execa.execaSync Deno.Command Deno.run Bun.spawn Bun.spawnSync": processes.spawns,
        "shelljs.exec execa.execaCommand <tagged>": processes.starts,
        "execa.execaCommandSync execa.command execa.commandSync": processes.starts,
        "execa.sync cross-spawn cross-spawn.sync cross-spawn.spawn tinyexec.x nano-spawn": processes.spawns,
        "fkill": processes.kills_by_name,
        "tree-kill": processes.kills,
        "kill-port": files.runs_as("npx", "kill-port"),
        "del del.sync trash fs-jetpack.remove": files.deletes,
        "shelljs.cd zx.cd": files.changes_directory,
        "keytar.getPassword keytar.findCredentials": strings.constant(secrets.SECRET),
        **{
            f"shelljs.{name}": files.runs_with_home(name) for name in ("rm", "mv", "cp", "cat", "chmod", "ln")
        },
        "XLSX.writeFile xlsx.writeFile": files.saves,
        ".toFile": files.saves_if_named,
        "Bun.write": files.writes,
        "Bun.file": files.opens,
        "Deno.env.get process.env.[] Bun.env.[]": strings.variable,
        "Deno.cwd process.cwd": strings.cwd,
        "process.chdir": files.changes_directory,
        "process.kill": processes.kills,
        "os.homedir": strings.home,
        "os.tmpdir": files.temporary_directory,
        "Object.entries Object.values": strings.entries,
        ".forEach .map .flatMap": strings.each,
        ".filter": _filter,
        ".then": _then,
        ".toString .text .sort": strings.first,
        ".trim": strings.stripped,
        ".join": strings.join,
        ".split": strings.split,
        ".push": strings.append,
        ".replace .replaceAll": strings.replace,
        ".slice": _slice,
        ".write .end": files.write_handle,
    },
    fs=_FILES,
    Deno=_FILES,
    child_process={
        **_in_both_forms({"exec": processes.starts, "spawn execFile": processes.spawns}),
        "fork": processes.runs_file,
    },
    path={
        "join": strings.append_path,
        "resolve": strings.absolute,
        "normalize": strings.first,
        "dirname": strings.dirname,
        "basename": strings.basename,
    },
)
_PROPERTIES = table(
    {
        "fs.promises fs.default zx.fs": strings.constant(Symbol("fs")),
        "process.env.* Bun.env.*": strings.variable_by_member,
        "process.env Bun.env": services.environment,
        "process.argv": lambda use: use.evaluator.argv,
        "process.execPath": strings.constant("node"),
        "__dirname import.meta.dirname import.meta.dir": _dirname,
        "__filename import.meta.url import.meta.filename": lambda use: use.evaluator.path or None,
        ".stdout .name": strings.first,
    }
)

JAVASCRIPT = Language(parse, _FUNCTIONS, _PROPERTIES)
