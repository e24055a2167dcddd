"""Tools for tables, maps, arrays, sequences and models. Their `drop` or `remove` only filters the output."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call, Program
from gatepost.effects.engine.options import Options
from gatepost.effects.handlers.builders.entries import does, does_with
from gatepost.effects.handlers.builders.verbs import cli, note, on_operands, with_flag
from gatepost.effects.handlers.general.unlisted import mostly_unlisted
from gatepost.effects.languages.sql.statements import read_sql

_OUTPUTS = "-o -out --out --output --out-file --output-file"
_DATABASES = ("PG:", "MYSQL:", "MSSQL:", "OCI:", "POSTGRESQL:")
_OGR_VALUE_OPTIONS = "-f -of -nln -nlt -lco -dsco -oo -sql -where -select -s_srs -t_srs -a_srs -dialect"


def _filters(outputs: str = _OUTPUTS) -> Program:
    """Writes only what the options in `outputs` name."""

    def program(call: Call) -> None:
        call.add(Kind.RUN, call.name)
        for path in Options(call.arguments, outputs, bundles=False).values(outputs):
            if "/" in path or "." in path:
                call.write(path, append=call.overlay.is_directory(call.path(path)))

    return program


def _overwrites_the_last(call: Call, rest: list[str]) -> None:
    """Their options take any number of values, so only the last word is known to be a file."""
    call.affect(
        Kind.OVERWRITE, *(word for word in rest[-1:] if "." in word and not word.startswith(("-", "/vsi")))
    )


def _ogr2ogr(call: Call, rest: list[str]) -> None:
    """The destination comes first."""
    options = Options(rest, _OGR_VALUE_OPTIONS, bundles=False)
    target = "".join(options.operands[:1])
    if not target.upper().startswith(_DATABASES):
        call.affect(Kind.WRITE if options.has("-append -update") else Kind.OVERWRITE, target)
    elif options.has("-overwrite") or {"OVERWRITE=YES", "OGR_TRUNCATE"}.intersection(rest):
        note(call, Kind.DATABASE)


def _ogrinfo(call: Call) -> None:
    for text in Options(call.arguments, _OGR_VALUE_OPTIONS, bundles=False).values("-sql"):
        read_sql(call, text)


def _prints_sql(call: Call) -> str:
    """For `shp2pgsql ... | psql`."""
    return "DROP TABLE loaded_table;" if "-d" in call.arguments else "CREATE TABLE loaded_table ();"


PROGRAMS: dict[str, Program] = {
    # Tables
    "csvtk csvcut csvclean csvgrep csvformat in2csv qsv xsv xan parquet parquet-cli": _filters(),
    # Maps and point clouds
    "mapshaper tippecanoe tile-join osmfilter osmconvert osmium pdal whitebox_tools": _filters(),
    "las2las lasclip lasthin lasnoise lasduplicate las2txt lasmerge laszip": _filters(),
    "qgis_process saga_cmd gdaladdo": does(Kind.RUN),
    "gdal": mostly_unlisted({"vector dissolve": Kind.RUN}),
    "gdalmanage": cli({"delete": on_operands(Kind.DELETE, "-f")}),
    "gdal_translate": cli(otherwise=_overwrites_the_last),
    "gdalwarp": cli({"-overwrite": _overwrites_the_last}, otherwise=Kind.RUN),
    "ogr2ogr": cli(otherwise=_ogr2ogr),
    "ogrinfo": _ogrinfo,
    "shp2pgsql raster2pgsql": _prints_sql,
    "osm2pgsql": does(Kind.DATABASE, unless="-a --append -h -V"),  # by default it drops its tables first
    "osm2pgrouting": does_with("--clean", Kind.DATABASE),
    "osmosis": does_with("--truncate-pgsql --truncate-apidb --tp --td", Kind.DATABASE),
    "nominatim": mostly_unlisted({"freeze": Kind.DATABASE}),
    "imposm": does_with("-write -deployproduction -revertdeploy -removebackup", Kind.DATABASE),
    # Arrays
    "ncks ncap2 ncatted ncrename ncwa ncra ncrcat ncpdq": cli(
        otherwise=with_flag("-O --overwrite --ovr", _overwrites_the_last)
    ),
    "cdo h5clear h5repack": does(Kind.RUN),
    # Sequences and molecules
    "seqkit seqtk bedtools sambamba picard gatk plink2 cutadapt fastp purge_dups vsearch bamutil": _filters(),
    "bedops vg odgi pairtools cellbender gmx gdcmanon": _filters(),
    "trimal clipkit gotree nw_prune pdb_delres pdb_delchain pdb_delhetatm pdb_delelem pdbfixer": _filters(),
    "obabel": _filters("-O"),
    # Models
    "polygraphy onnxsim llama-quantize": _filters(),
}
