"""Python: how it is parsed, and what its standard library does."""

from __future__ import annotations

import ast
import posixpath
import re
import warnings

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call
from gatepost.effects.languages.evaluator import read_code
from gatepost.effects.languages.libraries import arguments, files, processes, services, strings
from gatepost.effects.languages.libraries.python_packages import LIBRARIES
from gatepost.effects.languages.parsers.dialects import LOOSE_PYTHON
from gatepost.effects.languages.parsers.statements import parse
from gatepost.effects.languages.use import Language, Sink, Use, table
from gatepost.effects.languages.values import (
    NUMBER,
    UNKNOWN,
    File,
    Symbol,
    Value,
    as_text,
    combine,
    elements,
    leaves,
    literal,
)
from gatepost.effects.shell.values import Origin, is_known, show, unknown

# Nested quotes in f-strings, type parameters, template strings, and Python 2.
_OTHER_VERSIONS = r"""(?mx) \b[rR]?[fFt][rR]?["'] | ^\s*(type|lazy)\s+\w | \b(def|class)\s+\w+\[
    | \bexcept\s+[\w.]+\s*, | \b(print|exec)\ +["'\w]"""
_ACTS_ON_THE_MACHINE = ("os", "shutil", "subprocess", "builtins")


def read_python(call: Call, code: str) -> str:
    """For a host's tool that runs Python, which may use Hermes' helpers without importing them."""
    call.add(Kind.RUN, "python")
    return read_code(PYTHON, call, code, ["-c"], imported=["hermes_tools"])


def _parse(code: str) -> list[ast.stmt]:
    """Code with a syntax error runs nothing, unless another version of Python would accept it."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(code.removeprefix("\ufeff").encode(errors="replace").decode()).body
    except (SyntaxError, ValueError) as error:
        if not re.search(_OTHER_VERSIONS, code) or isinstance(error, IndentationError):
            return []
    except MemoryError as error:
        raise RecursionError("its code nests too deeply") from error
    imports = re.findall(r"(?m)(?:^|;)[ \t]*((?:from +[\w.]+ +)?import +[\w., *]+)", code)
    # That parser cannot tell where a body ends, so each is read in its place. Python 2's `exec` is a call.
    flat = re.sub(r"\bdef +(?=\w+ *[(\[])", "def_", code)
    flat = re.sub(r"(?m)((?:^|[;:])[ \t]*exec) +(?=[\w'\"])(.*)", r"\1(\2\n)", flat)
    return [node for line in imports if line != code for node in _parse(line)] + parse(LOOSE_PYTHON, flat)


def _import(use: Use) -> Value:
    name = literal(use.value(0)) or UNKNOWN.name
    use.evaluator.note_import(name)
    return Symbol(name if use.name != "__import__" or use.value(3, "fromlist") else name.partition(".")[0])


def _getattr(use: Use) -> Value:
    owner, names = use.value(0), use.texts(1)
    if isinstance(owner, Symbol) and owner.name in _ACTS_ON_THE_MACHINE and not all(map(is_known, names)):
        return Symbol("<computed>", owner.name)
    return use.evaluator.member(owner, literal(use.value(1)) or UNKNOWN.name)


def _computed(use: Use) -> None:
    use.call.not_understood("the function that it calls is computed")


def _replace(use: Use) -> Value:
    """A path's takes one argument, and a string's takes two."""
    return _rename(use) if len(use.arguments) == 2 else strings.replace(use)


def _rename(use: Use) -> Value:
    return files.moves(use) if isinstance(use.value(0), str) and len(use.arguments) == 2 else None


def _open_method(use: Use) -> Value:
    """`path.open(mode)`, or some library's `open(path)`."""
    is_library = isinstance(use.value(0), Symbol) and len(literal(use.value(1))) > 3
    return files.opens(use.given(use.arguments[1:]) if is_library else use)


def _os_open(use: Use) -> Value:
    flags = {leaf.name for leaf in leaves(use.value(1), through_symbols=True) if isinstance(leaf, Symbol)}
    mode = "w" if "os.O_TRUNC" in flags else "r" if "os.O_RDONLY" in flags else "a"
    return files.opens(use.given([use.value(0), mode]))


def _dump(use: Use) -> Value:
    return files.write_handle(use.given([use.value(1), use.value(0)]))


def _print(use: Use) -> Value:
    return files.write_handle(use.on(use.named["file"])) if "file" in use.named else strings.prints(use)


def _download(use: Use) -> Value:
    text = services.request(use, "GET", use.value(0, "url"))
    return files.writes(use.given([use.value(1, "filename") or files.temporary(use), text]))


def _edit_in_place(use: Use) -> Value:
    if use.option("inplace"):
        files.writes(use.given([use.value(0, "files"), UNKNOWN]))
    return files.reads(use.given([use.value(0, "files")]))


def _parents(use: Use) -> Value:
    found = [use.value(0)]
    for _ in range(8):
        found.append(combine(strings.parent, found[-1]))
    return found[1:]


def _name(use: Use) -> Value:
    return owner.path if isinstance(owner := use.value(0), File) else strings.basename(use)


def _zip(use: Use) -> Value:
    columns = [elements(each) for each in use.arguments]
    rows = max(map(len, columns), default=0)
    return [[column[min(row, len(column) - 1)] for column in columns] for row in range(rows)]


def _chr(use: Use) -> Value:
    code = use.value(0)
    return chr(code) if isinstance(code, int) and 0 < code < 128 else None


_a_number = strings.constant(NUMBER)

_BUILTINS: dict[str, Sink] = {
    "open io.open io.FileIO codecs.open gzip.open": files.opens,
    "bz2.open lzma.open tarfile.open zipfile.ZipFile": files.opens,
    "print pprint.pprint": _print,
    "exec eval": processes.evaluates,
    "runpy.run_path execfile": processes.runs_file,
    "__import__ importlib.import_module sys.modules.[]": _import,
    "getattr": _getattr,
    "<computed>": _computed,
    "str reversed compile tqdm.tqdm textwrap.dedent": strings.first,
    "list tuple set sorted iter": strings.members,
    "filter": lambda use: use.value(1),
    "map .map": strings.each,
    "enumerate": strings.numbered,
    "zip": _zip,
    "chr": _chr,
    "range": lambda use: [NUMBER],
    "len time.time uuid.uuid4 random.randint os.getpid .strftime help": _a_number,
    "input": lambda use: use.call.input(),
    "json.dump yaml.dump yaml.safe_dump pickle.dump": _dump,
    "fileinput.input fileinput.FileInput": _edit_in_place,
    "glob.glob glob.iglob": files.globs,
    "shlex.split": strings.on_text(strings.shell_words),
    "shlex.quote": strings.on_text(strings.shell_quoted),
    "shlex.join": lambda use: strings.join(use.on(" ")),
    "pty.spawn pexpect.run pexpect.spawn asyncio.create_subprocess_shell": processes.starts,
    "asyncio.run": strings.first,
    "asyncio.create_subprocess_exec": processes.spawns,
    "psutil.process_iter psutil.pids psutil.net_connections": processes.lists_processes,
    "urllib.request.urlopen urllib.request.Request urllib2.urlopen": services.fetches,
    "urllib.request.urlretrieve": _download,
    "bytes.fromhex binascii.unhexlify binascii.a2b_base64 codecs.decode zlib.decompress": strings.decodes,
    "gzip.decompress marshal.loads": strings.decodes,
}
_METHODS: dict[str, Sink] = {
    ".unlink .rmtree": files.deletes,
    ".write_text .write_bytes": files.writes,
    ".read_text .read_bytes": files.reads,
    ".extractall shutil.unpack_archive": files.unpacks,
    ".open": _open_method,
    ".read": files.read_handle,
    ".write .writelines .send .sendall": files.write_handle,
    ".truncate": lambda use: files.truncates(use) if isinstance(use.value(0), File) else None,
    ".mkdir .rmdir .touch .chmod": files.touches,
    ".symlink_to": files.links,
    ".rename": _rename,
    ".replace": _replace,
    ".glob .iterdir": files.globs_under(),
    ".rglob": files.globs_under("**/"),
    ".joinpath": strings.join_path,
    ".resolve .absolute": strings.absolute,
    ".expanduser": strings.expand_user,
    ".with_suffix": strings.with_suffix,
    ".with_name": strings.with_name,
    ".as_posix .encode .decode .copy": strings.first,
    ".keys": strings.members,
    ".strip .rstrip": strings.stripped,
    ".format": strings.brace_format,
    ".join": strings.join,
    ".split": strings.split,
    ".splitlines": lambda use: strings.split(use.given([use.value(0), "\n"])),
    ".append .extend .add": strings.append,
    ".get": strings.get,
    ".items .values": strings.entries,
    ".add_argument": arguments.declare,
    ".parse_args": arguments.parse_arguments,
    ".kill .terminate .send_signal .suspend": processes.ends,
}
_OS: dict[str, Sink] = {
    "remove unlink": files.deletes,
    "mkdir makedirs rmdir removedirs chmod chown utime": files.touches,
    "rename renames replace": files.moves,
    "symlink link": files.links,
    "truncate": files.truncates,
    "open": _os_open,
    "fdopen fspath": strings.first,
    "write": files.write_handle,
    "chdir": files.changes_directory,
    "listdir": files.lists_names,
    "scandir": files.globs_under(),
    "walk": files.walks,
    "getcwd": strings.cwd,
    "getenv environ.get environ.[]": strings.variable,
    "system popen": processes.starts,
    "execv execvp execve execvpe execl execlp spawnl spawnlp spawnv spawnvp": processes.replaces_process,
    "posix_spawn posix_spawnp": processes.replaces_process,
    "kill killpg": processes.kills,
    "getppid": lambda use: strings.variable(use.given(["PPID"])),
    "path.join": strings.join_path,
    "path.abspath path.realpath": strings.absolute,
    "path.normpath path.relpath": strings.first,
    "path.expanduser": strings.expand_user,
    "path.expandvars": strings.expand_variables,
    "path.dirname": strings.dirname,
    "path.basename": strings.basename,
    "path.splitext": strings.on_text(lambda path: list(posixpath.splitext(path))),
}
_FUNCTIONS = table(
    _BUILTINS,
    _METHODS,
    LIBRARIES,
    os=_OS,
    shutil={
        "rmtree": files.deletes,
        "copy copy2 copyfile copytree": files.copies,
        "move": files.moves,
        "chown": files.touches,
        "which": strings.first,
    },
    pathlib={
        "Path PosixPath PurePath": strings.join_path,
        "Path.home": strings.home,
        "Path.cwd": strings.cwd,
    },
    subprocess={"run call check_call check_output Popen getoutput getstatusoutput": processes.starts},
    tempfile={
        "mkdtemp mktemp": lambda use: files.temporary(use).path,
        "NamedTemporaryFile TemporaryFile TemporaryDirectory": files.temporary,
        "mkstemp": lambda use: [file := files.temporary(use), file.path],
        "gettempdir": files.temporary_directory,
    },
    base64={
        "b64decode b32decode b16decode b85decode a85decode urlsafe_b64decode decodebytes": strings.decodes
    },
    hermes_tools={
        "terminal": processes.starts,
        "write_file": files.with_home(files.writes),
        "read_file": files.with_home(files.reads),
        "patch": files.with_home(files.touches),
        "web_extract": lambda use: unknown(show(as_text(use.value(0, "urls"))), Origin.DOWNLOAD),
    },
)
_PROPERTIES = table(
    {
        "os.environ": services.environment,
        "sys.argv": lambda use: use.evaluator.argv,
        "sys.executable": strings.constant("python3"),
        "sys.stdin": lambda use: File("/dev/stdin", use.call.input()),
        "os.sep os.path.sep": strings.constant("/"),
        "os.curdir": strings.constant("."),
        "os.pardir": strings.constant(".."),
        "os.devnull": strings.constant("/dev/null"),
        "__builtins__": strings.constant(Symbol("builtins")),
        ".parent": strings.dirname,
        ".parents": _parents,
        ".name": _name,
        ".path .stdout .text .content .hex .buffer": strings.first,
    }
)

PYTHON = Language(_parse, _FUNCTIONS, _PROPERTIES, is_python=True)
