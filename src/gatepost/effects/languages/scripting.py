"""What the libraries of Perl, Ruby, PHP, Lua and R do."""

from __future__ import annotations

import re

from gatepost.core.action import Kind
from gatepost.effects.languages.libraries import files, processes, services, strings
from gatepost.effects.languages.parsers import dialects
from gatepost.effects.languages.parsers.statements import parse
from gatepost.effects.languages.parsers.tokens import Dialect
from gatepost.effects.languages.use import Language, Sink, Use, table
from gatepost.effects.languages.values import Function, Symbol, Value, as_text, combine, literal, made_from

_PERL_MODES = {">": "w", "+>": "w", ">>": "a", "+<": "a"}


def _language(dialect: Dialect, functions: dict[str, Sink], properties: dict[str, Sink]) -> Language:
    shared: dict[str, Sink] = {"<command>": processes.starts, "sprintf": strings.sprintf}
    return Language(lambda code: parse(dialect, code), table(shared, functions), table(properties))


def _operands(use: Use) -> Value:
    return use.evaluator.argv[1:]


def _downloads(use: Use) -> Value:
    return services.request(use, "GET", use.value(0))


def _perl_open(use: Use) -> Value:
    """The mode may be an argument of its own, or the start of the path."""
    for text in use.texts(1):
        rest = text.strip().lstrip("-+<>|")
        mode = text.strip().removesuffix(rest)
        operands = use.arguments[2:] or [rest.strip().removesuffix("|")]
        if "|" in mode or rest.endswith("|"):
            processes.spawns(use.given(operands))
        else:
            files.opens(use.given([operands[0], _PERL_MODES.get(mode, "r")]))
    return None


def _perl_glob(use: Use) -> Value:
    """`<*.log>` lists files, and `<STDIN>` reads a line."""
    is_handle = re.fullmatch(r"\w*", as_text(use.value(0))) or not re.search("[*/.]", as_text(use.value(0)))
    if is_handle and use.name != "glob":
        return made_from(use.call.stdin, label="a line")
    return files.globs(use.given([strings.expand_user(use)]))


def _shift(use: Use) -> Value:
    given, first = (use.scopes[-1]["@_"], 0) if "@_" in use.scopes[-1] else (use.evaluator.argv, 1)
    return given.pop(first) if isinstance(given, list) and given[first:] else made_from(label="shift")


def _ruby_open(use: Use) -> Value:
    file = files.opens(use.given([each for each in use.arguments if not isinstance(each, Function)]))
    use.evaluator.invoke(use.block, [file])
    return file


def _ruby_expand(use: Use) -> Value:
    return strings.absolute(use.given([use.value(1) or ".", strings.expand_user(use)]))


def _ruby_temporary(use: Use) -> Value:
    path = files.temporary(use).path
    use.evaluator.invoke(use.block, [path])
    return path


def _php_map(use: Use) -> Value:
    name = literal(use.value(0))
    return strings.each(use.given([Symbol(name) if name else use.value(0), use.value(1)]))


def _php_request(use: Use) -> Value:
    option = use.value(1)
    is_method = isinstance(option, Symbol) and option.name == "CURLOPT_CUSTOMREQUEST"
    return services.request(use, literal(use.value(2)), made_from(use.value(0))) if is_method else None


PERL = _language(
    dialects.PERL,
    {
        "unlink rmtree remove_tree File.Path.rmtree File.Path.remove_tree": files.deletes_each,
        "system exec": processes.spawns,
        "readpipe": processes.starts,
        "eval": processes.evaluates,
        "open": _perl_open,
        "glob <glob>": _perl_glob,
        "rename move File.Copy.move": files.moves,
        "copy File.Copy.copy": files.copies,
        "truncate": files.truncates,
        "mkdir rmdir make_path": files.touches,
        "chdir": files.changes_directory,
        "kill": processes.signals,
        "join": lambda use: strings.join(use.given([use.value(0), use.arguments[1:]])),
        "tempdir": lambda use: files.temporary(use).path,
        "decode_base64 MIME.Base64.decode_base64 pack": strings.decodes,
        "get LWP.Simple.get": _downloads,
        "$ENV.[]": strings.variable,
        "$ARGV.[]": _operands,
    },
    {"@ARGV": _operands, "shift": _shift},
)
RUBY = _language(
    dialects.RUBY,
    {
        "File.delete File.unlink": files.deletes_each,
        ".rmtree .unlink": files.deletes,
        "system exec spawn Kernel.system Process.spawn Open3.capture2 Open3.capture3": processes.spawns,
        "IO.popen Open3.popen3": processes.starts,
        "eval instance_eval": processes.evaluates,
        "File.write IO.write File.binwrite": files.writes,
        "File.read IO.read File.readlines File.foreach YAML.load_file": files.reads,
        "File.open File.new open": _ruby_open,
        "File.truncate": files.truncates,
        "File.rename": files.moves,
        "File.join": strings.append_path,
        "File.expand_path": _ruby_expand,
        "File.dirname": strings.dirname,
        "Pathname Pathname.new .to_s .strip .chomp": strings.first,
        "Dir.home": strings.home,
        "Dir.pwd": strings.cwd,
        "Dir.chdir": files.changes_directory,
        "Dir.glob Dir.[]": files.globs,
        "Dir.tmpdir": files.temporary_directory,
        "Dir.mktmpdir": _ruby_temporary,
        "ENV.[] ENV.fetch": strings.variable,
        "ENV.to_h ENV.to_a ENV.inspect": strings.constant(Symbol("ENV")),
        "Process.kill": processes.signals,
        "Base64.decode64 Base64.strict_decode64": strings.decodes,
        "puts print p pp": strings.prints,
        "URI.open": _downloads,
        "URI URI.parse": strings.first,
        ".each .map": strings.each,
        ".join": strings.join,
        ".read": files.read_handle,
        ".write .puts": files.write_handle,
        **table(
            FileUtils={
                "rm rm_f rm_r rm_rf remove rmtree remove_dir remove_entry remove_entry_secure": files.deletes,
                "cp cp_r copy": files.copies,
                "mv move": files.moves,
                "mkdir mkdir_p touch": files.touches,
            }
        ),
    },
    {"ARGV": _operands},
)
PHP = _language(
    dialects.PHP,
    {
        "unlink": files.deletes,
        "system exec shell_exec passthru popen proc_open": processes.starts,
        "eval": processes.evaluates,
        "file_put_contents": files.writes,
        "file_get_contents file readfile": files.reads,
        "fopen": files.opens,
        "fwrite": files.write_handle,
        "rename": files.moves,
        "copy": files.copies,
        "mkdir rmdir touch chmod": files.touches,
        "chdir": files.changes_directory,
        "glob": files.globs,
        "array_map": _php_map,
        "getenv $_SERVER.[] $_ENV.[]": strings.variable,
        "sys_get_temp_dir": files.temporary_directory,
        "tempnam": lambda use: files.temporary(use).path,
        "dirname": strings.dirname,
        "escapeshellarg": strings.on_text(strings.shell_quoted),
        "base64_decode gzinflate hex2bin str_rot13": strings.decodes,
        "posix_kill": processes.kills,
        "Symfony.Component.Filesystem.Filesystem.remove File.deleteDirectory": files.deletes,
        "ftp_delete ftp_rmdir imap_expunge": lambda use: use.note(Kind.DESTROY),
        "ftp_put": lambda use: use.note(Kind.REMOTE_CHANGE),
        "mail": lambda use: use.note(Kind.MESSAGE),
        "print print_r var_dump": strings.prints,
        "curl_setopt": _php_request,
    },
    {
        "$argv": lambda use: use.evaluator.argv,
        "__DIR__": lambda use: combine(strings.parent, use.evaluator.path),
    },
)
LUA = _language(
    dialects.LUA,
    {
        "os.remove": files.deletes,
        "os.execute io.popen": processes.starts,
        "os.rename": files.moves,
        "os.getenv": strings.variable,
        "io.open": files.opens,
        "load loadstring": processes.evaluates,
    },
    {},
)
R = _language(
    dialects.R,
    {
        "unlink file.remove fs.dir_delete fs.file_delete": files.with_home(files.deletes),
        "system shell": processes.starts,
        "system2": processes.spawns,
        "file.rename": files.with_home(files.moves),
        "readLines": files.with_home(files.reads),
        """writeLines write.csv write.table saveRDS write_csv write_tsv fwrite write_parquet readr.write_csv
        data.table.fwrite arrow.write_parquet""": files.saves_with_home,
        "source": processes.runs_file,
        "file.path": strings.append_path,
        "paste0": strings.concatenates,
        "paste": lambda use: strings.join(use.given([" ", use.arguments])),
        "path.expand": strings.expand_user,
        "Sys.getenv": strings.variable,
        "tempfile tempdir": lambda use: files.temporary(use).path,
        "c": lambda use: use.arguments,
    },
    {},
)
