"""The names that builds, installs and test runs give their output, and the markers that bear a name out.

A name alone never makes a path rebuildable: `storage.workspace.rebuildable` asks git and the disk too.
"""

from __future__ import annotations

from typing import NamedTuple


class Markers(NamedTuple):
    """Any one of these shows that a tool made the path."""

    beside: tuple[str, ...] = ()  # the manifest or the source that it is made from
    inside: tuple[str, ...] = ()  # what the tool leaves in its folder
    only: tuple[str, ...] = ()  # every name in the folder has one of these endings


VIRTUAL_ENVIRONMENT = "pyvenv.cfg"
# All that an environment holds. `python -m venv .` leaves the same marker among somebody's work.
IN_VIRTUAL_ENVIRONMENT = frozenset(
    "pyvenv.cfg bin Scripts include Include lib lib64 Lib share etc man .gitignore .lock CACHEDIR.TAG".split()
)
PLACEHOLDERS = frozenset({".gitkeep", ".keep", ".gitignore"})  # tracked only so that their folder exists
_CACHE_TAG = "CACHEDIR.TAG"

_NODE = "package.json"
_PYTHON = "pyproject.toml setup.py setup.cfg"
_PYTHON_TESTS = f"{_PYTHON} tox.ini pytest.ini requirements.txt"
_GRADLE = "build.gradle build.gradle.kts settings.gradle settings.gradle.kts"
_CMAKE = "CMakeLists.txt"

# Names: (markers beside, markers inside).
# Names that people mostly give to their own work (bin, lib, out, env, vendor, tmp, logs) are left out.
_DIRECTORY_TABLE = {
    "build": (f"{_PYTHON} {_GRADLE} {_CMAKE} pubspec.yaml", "CMakeCache.txt build.ninja meson-info"),
    "dist": (f"{_NODE} {_PYTHON}", ""),
    "target": ("Cargo.toml pom.xml build.sbt project.clj", ".rustc_info.json"),
    "coverage": ("", "lcov.info lcov-report coverage-final.json .resultset.json"),
    ".cache .ccache": ("", ""),
    ".direnv": (".envrc", ""),
    # Python
    ".venv venv": ("", VIRTUAL_ENVIRONMENT),
    ".tox .nox .eggs __pypackages__ .hypothesis .pytype .pyre": (f"{_PYTHON_TESTS} noxfile.py", ""),
    ".pytest_cache .mypy_cache .ruff_cache .import_linter_cache": (_PYTHON_TESTS, ""),
    "htmlcov": ("", "status.json"),
    # JavaScript
    "node_modules": (_NODE, ".package-lock.json .modules.yaml .yarn-integrity .yarn-state.yml"),
    "bower_components": ("bower.json", ""),
    ".next .nuxt .output .svelte-kit .astro .angular .expo .docusaurus .turbo .vite": (_NODE, ""),
    ".parcel-cache .sass-cache .pnpm-store .nyc_output storybook-static playwright-report": (_NODE, ""),
    "test-results": ("", ".last-run.json"),
    # The JVM
    ".gradle .kotlin": (_GRADLE, ""),
    ".bloop .metals": ("build.sbt build.sc", ""),
    ".cpcache": ("deps.edn", ""),
    # Native code
    "CMakeFiles": ("CMakeCache.txt cmake_install.cmake", ""),
    "cmake-build-debug cmake-build-release": (_CMAKE, "CMakeCache.txt"),
    "autom4te.cache": ("configure.ac", ""),
    ".zig-cache zig-cache zig-out": ("build.zig", ""),
    # Apple
    "DerivedData": ("", "ModuleCache.noindex"),
    "Pods": ("Podfile", ""),
    ".build": ("Package.swift", ""),
    # Others
    "_build": ("mix.exs rebar.config dune-project conf.py", ""),
    "_site .jekyll-cache": ("_config.yml _quarto.yml .eleventy.js eleventy.config.js", ""),
    ".dart_tool": ("pubspec.yaml", ""),
    ".stack-work": ("stack.yaml", ""),
    "dist-newstyle": ("cabal.project", "cache"),
    "elm-stuff": ("elm.json", ""),
    ".elixir_ls": ("mix.exs", ""),
    ".ipynb_checkpoints": ("", ""),
}
_DIRECTORIES = {
    name: Markers(tuple(beside.split()), (*inside.split(), _CACHE_TAG))
    for names, (beside, inside) in _DIRECTORY_TABLE.items()
    for name in names.split()
} | {"__pycache__": Markers(only=(".pyc", ".pyo"))}
_DIRECTORY_ENDINGS = {
    ".egg-info": Markers(inside=("PKG-INFO",)),
    ".dist-info": Markers(inside=("METADATA",)),
    ".dSYM": Markers(inside=("Contents/Resources/DWARF",)),
}

# Names: markers beside.
_FILE_TABLE = {
    ".DS_Store Thumbs.db a.out": "",
    "CMakeCache.txt": "CMakeFiles",
    ".coverage coverage.xml": _PYTHON_TESTS,
    "coverage.out": "go.mod",
    "lcov.info": f"{_NODE} Cargo.toml",
    ".eslintcache .stylelintcache": _NODE,
    ".phpunit.result.cache": "composer.json",
}
_FILES = {name: Markers(tuple(each.split())) for names, each in _FILE_TABLE.items() for name in names.split()}
_NATIVE = "{}.c {}.cc {}.cpp {}.cxx {}.m {}.s {}.S {}.f90"
# Endings: markers beside, where {} is the name without its ending.
_FILE_ENDINGS = {
    **dict.fromkeys((".pyc", ".pyo"), "{}.py"),
    **dict.fromkeys((".o", ".gcda", ".gcno"), _NATIVE),
    ".class": "{}.java {}.kt {}.scala",
    ".beam": "{}.erl {}.ex",
    ".tsbuildinfo": "tsconfig.json",
    ".log": "",  # it may be the only record of an experiment
}
_ANY_DIRECTORY_ENDING, _ANY_FILE_ENDING = tuple(_DIRECTORY_ENDINGS), tuple(_FILE_ENDINGS)


def is_recognised(name: str, is_directory: bool) -> bool:
    """Whether tools give this name, one path component, to what they can make again."""
    if is_directory:
        return name in _DIRECTORIES or name.endswith(_ANY_DIRECTORY_ENDING)
    return name in _FILES or name.endswith(_ANY_FILE_ENDING)


def markers_of(name: str, is_directory: bool) -> Markers:
    """Empty for a name that is not recognised, or that nothing on disk could bear out."""
    stem, dot, extension = name.rpartition(".")
    if is_directory:
        return _DIRECTORIES.get(name) or _DIRECTORY_ENDINGS.get(dot + extension, Markers())
    if name in _FILES:
        return _FILES[name]
    if extension == "class":
        stem = stem.partition("$")[0]  # an inner class
    return Markers(tuple(source.format(stem) for source in _FILE_ENDINGS.get(dot + extension, "").split()))
