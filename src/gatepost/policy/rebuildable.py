"""Which paths a build, an install or a test run would make again, judged by name alone."""

from __future__ import annotations

import posixpath

# Names that people also give to their own work (bin, lib, out, env, vendor, tmp, logs) are left out.
_DIRECTORIES_BY_ECOSYSTEM = {
    "any": "build dist target coverage .cache .ccache .direnv",
    "python": "__pycache__ .venv venv .tox .nox .eggs __pypackages__ htmlcov .pytest_cache .mypy_cache"
    " .ruff_cache .import_linter_cache .hypothesis .pytype .pyre .ipynb_checkpoints",
    "javascript": "node_modules bower_components .next .nuxt .output .svelte-kit .astro .angular .expo"
    " .docusaurus .turbo .vite .parcel-cache .sass-cache .pnpm-store .nyc_output storybook-static"
    " playwright-report test-results",
    "jvm": ".gradle .kotlin .bloop .metals .cpcache",
    "native": "CMakeFiles cmake-build-debug cmake-build-release autom4te.cache .zig-cache zig-cache zig-out",
    "apple": "DerivedData Pods .build",
    "others": "_build _site .jekyll-cache .dart_tool .stack-work dist-newstyle elm-stuff .elixir_ls",
}
_DIRECTORIES = frozenset(" ".join(_DIRECTORIES_BY_ECOSYSTEM.values()).split())
_DIRECTORY_ENDINGS = (".egg-info", ".dist-info", ".dSYM")

_FILES = frozenset(
    {
        *(".DS_Store", "Thumbs.db", "a.out", "CMakeCache.txt"),
        *(".coverage", "coverage.xml", "coverage.out", "lcov.info"),
        *(".eslintcache", ".stylelintcache", ".phpunit.result.cache"),
    }
)
_FILE_ENDINGS = (".pyc", ".pyo", ".o", ".class", ".beam", ".gcda", ".gcno", ".tsbuildinfo", ".log")


def is_rebuildable(relative_path: str, *, is_directory: bool | None = None) -> bool:
    """Whether a path, relative to its project, is or lies in something that can be made again.

    Give `is_directory` where it is known: a script named `build` is somebody's work.
    """
    *parents, name = posixpath.normpath(relative_path).split("/")
    for parent in parents:
        if parent in ("..", ".git"):  # outside the project, or a branch that is named build/x
            return False
        if _names_a_directory(parent):
            return True
    if is_directory is None:
        return _names_a_directory(name) or _names_a_file(name)
    return _names_a_directory(name) if is_directory else _names_a_file(name)


def _names_a_directory(name: str) -> bool:
    return name in _DIRECTORIES or name.endswith(_DIRECTORY_ENDINGS)


def _names_a_file(name: str) -> bool:
    return name in _FILES or name.endswith(_FILE_ENDINGS)
