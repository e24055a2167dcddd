"""Where a project's env files are looked for."""

from gatepost.storage.workspace import env_files


def test_beside_a_data_set_the_usual_names_are_still_found(tmp_path, monkeypatch):
    monkeypatch.setattr(env_files, "_MOST_DEEPEST", 1)
    for folder in ("apps/api", "apps/web"):
        (tmp_path / folder).mkdir(parents=True)
        for name in (".env", "other.env", "data.bin"):
            (tmp_path / folder / name).touch()
    found = sorted(path.rpartition("/")[2] for path in env_files.paths_in(str(tmp_path)))
    assert found == [".env", ".env", "other.env"]
