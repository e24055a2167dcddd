"""Tools for tables, maps, arrays, sequences and models. Their `drop` or `remove` only filters the output."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call, Program
from gatepost.effects.engine.options import Options
from gatepost.effects.handlers.builders.verbs import note
from gatepost.effects.languages.sql.statements import read_sql

_OUTPUTS = "-o -out --out --output --out-file --output-file"
_DATABASES = ("PG:", "MYSQL:", "MSSQL:", "OCI:", "POSTGRESQL:")
_OGR_VALUE_OPTIONS = "-f -of -nln -nlt -lco -dsco -oo -sql -where -select -s_srs -t_srs -a_srs -dialect"


def filters(outputs: str = _OUTPUTS) -> Program:
    """Writes only what the options in `outputs` name."""

    def program(call: Call) -> None:
        call.add(Kind.RUN, call.name)
        for path in Options(call.arguments, outputs, bundles=False).values(outputs):
            if "/" in path or "." in path:
                call.write(path, append=call.overlay.is_directory(call.path(path)))

    return program


def overwrites_the_last(call: Call, rest: list[str]) -> None:
    """Their options take any number of values, so only the last word is known to be a file."""
    call.affect(
        Kind.OVERWRITE, *(word for word in rest[-1:] if "." in word and not word.startswith(("-", "/vsi")))
    )


def ogr2ogr(call: Call, rest: list[str]) -> None:
    """The destination comes first."""
    options = Options(rest, _OGR_VALUE_OPTIONS, bundles=False)
    target = "".join(options.operands[:1])
    if not target.upper().startswith(_DATABASES):
        call.affect(Kind.WRITE if options.has("-append -update") else Kind.OVERWRITE, target)
    elif options.has("-overwrite") or {"OVERWRITE=YES", "OGR_TRUNCATE"}.intersection(rest):
        note(call, Kind.DATABASE)


def ogrinfo(call: Call) -> None:
    for text in Options(call.arguments, _OGR_VALUE_OPTIONS, bundles=False).values("-sql"):
        read_sql(call, text)


def prints_sql(call: Call) -> str:
    """For `shp2pgsql ... | psql`."""
    return "DROP TABLE loaded_table;" if "-d" in call.arguments else "CREATE TABLE loaded_table ();"
