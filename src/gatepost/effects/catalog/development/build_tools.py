"""Build tools, generators and development servers, whose operands only name their input."""

from __future__ import annotations

from gatepost.effects.engine.call import Program
from gatepost.effects.handlers.builders.entries import runs_on_code

_TOOLS = """pyreverse sphinx-build sphinx-apidoc pdoc pip-compile pip-sync pip-autoremove pipdeptree
    cython uvicorn gunicorn rollup tsup parcel swc babel next nuxt storybook tailwindcss
    postcss purgecss sass typedoc jsdoc gopls mockgen dlv ninja meson autoconf automake
    autoreconf pkg-config doxygen zig protoc xcodebuild javac kotlinc scalac latexmk
    bcftools samtools vcftools plink"""

PROGRAMS: dict[str, Program] = {_TOOLS: runs_on_code}
