"""Functions of Python's third-party packages that act on this machine. For clients, see `packages.py`."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.languages.libraries import files, processes, strings
from gatepost.effects.languages.use import Sink, Use
from gatepost.effects.languages.values import Value, as_text, texts


def _manage(use: Use) -> Value:
    return None if use.evaluator.imitations.has_memory_settings else processes.spawns(use.on("django-admin"))


def _workbook(use: Use) -> Value:
    return files.opens(use.given([use.value(0, "path filename"), use.option("mode") or "w"]))


def _playbook(use: Use) -> Value:
    return use.call.run(["ansible-playbook", *texts(use.option("playbook"))])


LIBRARIES: dict[str, Sink] = {
    """.to_csv .to_json .to_parquet .to_excel .to_pickle .to_feather .to_orc .to_stata .to_netcdf .to_html
    .to_xml .to_latex .to_markdown .write_csv .write_json .write_ndjson .write_parquet .write_ipc .write_excel
    .sink_csv .sink_parquet""": files.saves_with_home,
    ".savefig torch.save joblib.dump pyarrow.parquet.write_table": files.saves,
    ".save .tofile .to_file": files.saves_if_named,
    "send2trash.send2trash": files.deletes,
    "pandas.read_csv pandas.read_json pandas.read_table polars.read_csv": files.with_home(files.reads),
    "dotenv.dotenv_values": strings.env_file,
    "numpy.save numpy.savez numpy.savez_compressed numpy.savetxt cv2.imwrite soundfile.write": files.writes,
    "h5py.File smart_open.open fsspec.open": files.opens,
    "fsspec.filesystem": files.file_system,
    "fsspec.LocalFileSystem.rm fsspec.LocalFileSystem.delete": files.with_home(files.deletes),
    "distutils.dir_util.remove_tree aiofiles.os.remove aiofiles.os.unlink aioshutil.rmtree": files.deletes,
    "flask_migrate.downgrade": lambda use: use.note(Kind.DATABASE),
    "aiofiles.open": files.opens,
    "pandas.ExcelWriter xlsxwriter.Workbook": _workbook,
    ".to_hdf": lambda use: files.saves_with_home(use) if use.option("mode") == "w" else None,
    "deltalake.write_deltalake": lambda use: files.writes(use) if use.option("mode") == "overwrite" else None,
    "crontab.CronTab.write": lambda use: use.note(Kind.SYSTEM),
    "ansible_runner.run ansible_runner.run_async": _playbook,
    "alembic.command.downgrade": lambda use: use.call.run(
        ["alembic", "downgrade", *use.texts(1, "revision")]
    ),
    "invoke.run invoke.Context.run delegator.run sarge.run": processes.starts,
    "invoke.sudo invoke.Context.sudo": lambda use: use.call.shell(f"sudo {as_text(use.value(0))}"),
    "psutil.Popen": processes.starts,
    "keyring.delete_password": lambda use: use.note(Kind.DESTROY),
    "django.core.management.call_command": _manage,
    "keyring.get_password": lambda use: use.call.add(Kind.SECRET, "a password from the keyring"),
}
