"""HTTP clients. What they print or save is a download, which is not run unread."""

from __future__ import annotations

import posixpath
import re

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call, Program
from gatepost.effects.engine.endpoints import is_loopback, split_url
from gatepost.effects.engine.options import Options
from gatepost.effects.handlers.http.requests import read_request
from gatepost.effects.shell.values import Origin, is_known, show, unknown

_CURL_DATA = "-d --data --data-ascii --data-binary --data-urlencode --json"
_CURL_BODIES = f"{_CURL_DATA} --data-raw -F --form --form-string"
_CURL_LOGS = "-D --dump-header -c --cookie-jar --trace --trace-ascii --stderr"
_CURL_VALUE_OPTIONS = f"""{_CURL_BODIES} {_CURL_LOGS} -X --request -H --header -o --output --output-dir -T
    --upload-file --url --url-query -u --user -A --user-agent -e --referer -b --cookie -x --proxy
    -w --write-out -m --max-time --connect-timeout --retry --retry-delay --retry-max-time
    -K --config -E --cert --key --cacert
    -r --range -C --continue-at --resolve --connect-to --unix-socket --limit-rate --max-redirs --proto -Q
    --quote --mail-from --mail-rcpt --oauth2-bearer --aws-sigv4 --noproxy --interface -U -z -y -Y"""
_WGET_VALUE_OPTIONS = """-O --output-document -P --directory-prefix -o --output-file -a -i --input-file
    --method --post-data --post-file --body-data --body-file --header --user --password -U --user-agent -t
    --tries -T --timeout -w --wait -l --level -A --accept -R --reject -e -D -X -I -Q -B"""
_HTTPIE_VALUE_OPTIONS = """-a --auth -A --auth-type -o --output -p --print --pretty -s --style --session
    --timeout --verify --cert --cert-key --proxy --raw --bearer --max-redirects"""
_METHODS = ("GET", "HEAD", "OPTIONS", "POST", "PUT", "PATCH", "DELETE", "PURGE")
# Of FTP, IMAP and POP3.
_LOOKING_COMMANDS = tuple("PWD CWD LIST NLST MLSD STAT SIZE NOOP SEARCH EXAMINE FETCH UIDL TOP".split())


def _download(url: str) -> str:
    return unknown(url, Origin.DOWNLOAD)


def _file_name(url: str) -> str:
    return posixpath.basename(split_url(url)[1]) or "index.html"


def _save(call: Call, path: str, text: str, *, keeps_the_old: bool = False) -> str:
    """Returns what is printed instead."""
    if path in ("-", "/dev/stdout"):
        return text
    if path != "/dev/null":
        call.write(path, text, append=keeps_the_old)
    return ""


def _curl(call: Call) -> str:
    words, printed = list(call.arguments), ""
    while words:
        end = next((n for n, word in enumerate(words) if word in ("--next", "-:")), len(words))
        configured = _configured(call, Options(words[:end], _CURL_VALUE_OPTIONS).values("-K --config"))
        printed += _transfer(call, Options([*configured, *words[:end]], _CURL_VALUE_OPTIONS))
        del words[: end + 1]
    return printed


def _configured(call: Call, paths: list[str]) -> list[str]:
    """The options in curl's configuration files, which have one on each line: `request = "DELETE"`."""
    lines = re.findall(r"(?m)^[ \t]*([-\w]+)[ \t=:]*(.*)", call.contents(call.read(*paths))) if paths else []
    pairs = [(name if name[0] == "-" else f"--{name}", value.strip().strip('"')) for name, value in lines]
    return [word for name, value in pairs if name in _CURL_VALUE_OPTIONS.split() for word in (name, value)]


def _transfer(call: Call, options: Options) -> str:
    if options.has("-h --help -V --version"):
        return ""
    uploads = [call.read(path) for path in options.values("-T --upload-file")]
    fields = [
        _field(call, name, value) for name, value in options.given if name in _CURL_BODIES.split() and value
    ]
    implied = (
        "PUT" if uploads else "POST" if options.has(_CURL_BODIES) and not options.has("-G --get") else "GET"
    )
    method, body = options.value("-X --request", implied), "&".join(fields + uploads)
    headers = [call.read(each[1:]) if each[:1] == "@" else each for each in options.values("-H --header")]
    for path in options.values(_CURL_LOGS):
        _save(call, path, call.unknown_output())
    for command in options.values("-Q --quote"):
        if not command.upper().lstrip("+-*").startswith(_LOOKING_COMMANDS):
            call.add(Kind.REMOTE_CHANGE, command)
    paths, printed = options.values("-o --output"), ""
    for url in options.operands + options.values("--url"):
        text = _fetch(call, method, url, body, "\n".join(headers))
        is_named = options.has("-O --remote-name --remote-name-all")
        path = paths.pop(0) if paths else _file_name(url) if is_named else "-"
        printed += _save(
            call, path if path == "-" else posixpath.join(options.value("--output-dir"), path), text
        )
    return printed


def _field(call: Call, option: str, value: str) -> str:
    """`@file` stands for a file's contents, and in a form so do `name=@file` and `name=<file`."""
    patterns = {
        "-F": r"[^=]*=[@<]([^;]+)",
        "--form": r"[^=]*=[@<]([^;]+)",
        "--data-urlencode": r"[^=@]*@(.+)",
    }
    match = re.match(patterns.get(option, "@(.+)"), value)
    is_literal = option in ("--data-raw", "--form-string")
    return call.read(call.with_home(match[1].strip('"'))) if match and not is_literal else value


def _fetch(call: Call, method: str, url: str, body: str, headers: str) -> str:
    if url.startswith("file://"):
        return call.read(url[7:]) if method == "GET" else _save(call, url[7:], body)
    if url.startswith(("smtp://", "smtps://")) and body and not is_loopback(split_url(url)[0]):
        call.send(body)
        call.add(Kind.MESSAGE, show(url))
    elif not url.startswith("http") and "://" in url and method.upper().startswith(_LOOKING_COMMANDS):
        call.send_files(url)
        call.send(body)
    else:
        read_request(call, method, url, body, headers)
    return _download(url)


def _wget(call: Call) -> str:
    options = Options(call.arguments, _WGET_VALUE_OPTIONS)
    files = options.values("--post-file --body-file")
    body = "&".join([*options.values("--post-data --body-data"), *map(call.read, files)])
    method = options.value("--method", "POST" if options.has("--post-data --post-file") else "GET")
    call.affect(Kind.OVERWRITE, *options.values("-o --output-file"))
    printed = ""
    for url in options.operands + [call.read(path) for path in options.values("-i --input-file")]:
        text = _fetch(call, method, url, body, "\n".join(options.values("--header")))
        if options.has("-O --output-document"):
            printed += _save(call, options.value("-O --output-document"), text)
        elif not options.has("--spider"):
            path = posixpath.join(options.value("-P --directory-prefix"), _file_name(url))
            _save(call, path, text, keeps_the_old=not options.has("-N --timestamping"))
    return printed


def _httpie(call: Call) -> str:
    """`[method] url [item...]`, with items `field=value`, `field@file`, `name==query` or `Header:value`."""
    options = Options(call.arguments, _HTTPIE_VALUE_OPTIONS)
    words = list(options.operands)
    if not words or options.has("--offline --help --version"):
        return ""
    is_computed = len(words) > 1 and not is_known(words[0]) and "://" in words[1][:8]
    method = words.pop(0) if words[0].upper() in _METHODS or is_computed else ""
    url, *items = words or [""]
    fields = options.values("--raw")
    headers: list[str] = []
    for item in items:
        _, separator, value = [*re.split(r"(:=@|=@|==|:=|[=@:])", item, maxsplit=1), "", ""][:3]
        text = call.read(call.with_home(value.partition(";")[0])) if separator.endswith("@") else item
        (headers if separator in (":", "==") else fields).append(text)
    if call.stdin and not options.has("-I --ignore-stdin"):
        fields.append(call.stdin)
    url = "localhost" + url if url.startswith(":") else url
    text = _fetch(call, method or ("POST" if fields else "GET"), url, "&".join(fields), "\n".join(headers))
    return _save(
        call, options.value("-o --output", _file_name(url) if options.has("-d --download") else "-"), text
    )


def _downloader(value_options: str, *, output: str, directory: str = "") -> Program:
    def program(call: Call) -> None:
        options = Options(call.arguments, f"{value_options} {output} {directory}")
        for url in options.operands:
            path = posixpath.join(options.value(directory), options.value(output, _file_name(url)))
            _save(call, path, _fetch(call, "GET", url, "", ""), keeps_the_old=True)

    return program


PROGRAMS: dict[str, Program] = {
    "curl": _curl,
    "wget wget2": _wget,
    "http https xh xhs curlie": _httpie,
    "aria2c": _downloader("-x -s -j -i -k", output="-o --out", directory="-d --dir"),
    "axel": _downloader("-n -s -U -H -T", output="-o --output"),
}
