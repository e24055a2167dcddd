"""The command lines of web frameworks and site generators."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.catalog.development.compilers import writes_to
from gatepost.effects.catalog.development.toolchains import tidies
from gatepost.effects.engine.call import Program
from gatepost.effects.handlers.builders.verbs import Meaning, cli, starts, with_flag
from gatepost.effects.handlers.general.task_names import migrates
from gatepost.effects.handlers.general.unlisted import mostly_unlisted

# `destroy` takes back what `generate` wrote.
_GENERATES: dict[str, Meaning] = {"generate|g|destroy|d": Kind.RUN}

PROGRAMS: dict[str, Program] = {
    "ember hanami padrino buffalo amber": tidies(
        {
            **_GENERATES,
            "db|pop drop|reset|rollback, db|pop migrate down": Kind.DATABASE,
            "db|pop migrate": migrates,
        }
    ),
    "rw redwood cedar blitz": tidies({**_GENERATES, "setup": Kind.RUN, "prisma": starts("prisma")}),
    "ng": cli({"deploy": Kind.DEPLOY, "completion script": lambda call, rest: ""}, otherwise=Kind.RUN),
    "nest nuxi vue vue-cli-service quasar svelte-kit shadcn plop hygen yo copier": tidies(_GENERATES),
    "quarkus mn spring grails goctl": tidies({"ext|extension remove|rm, kube|template": Kind.RUN}),
    "meteor": mostly_unlisted({"remove|remove-platform": Kind.RUN}),
    "cake": mostly_unlisted({"cache|schema_cache|bake|plugin": Kind.RUN}),
    "jupyter": mostly_unlisted(
        {"nbextension|serverextension|bundlerextension|nbconvert, server extension, lab clean": Kind.RUN}
    ),
    # Site generators. These empty the folder that they build into.
    "jekyll": tidies({"build|b|serve|s|clean": writes_to("-d --destination", Kind.DELETE)}),
    "mkdocs": mostly_unlisted(
        {"build": with_flag("--dirty", Kind.RUN, writes_to("-d --site-dir", Kind.DELETE))}
    ),
    "hugo": mostly_unlisted(
        {"--cleanDestinationDir": writes_to("-d --destination", Kind.DELETE), "mod": Kind.RUN},
        dry_run="--dryRun",
    ),
    "zola": mostly_unlisted({"build -f|--force": writes_to("-o --output-dir", Kind.DELETE)}),
    "astro": mostly_unlisted({"preferences|telemetry|remove": Kind.RUN}),  # also Astronomer's client
    "hexo": tidies({"d, g|generate -d|--deploy": Kind.DEPLOY}),
    "docusaurus gatsby mdbook quarto": tidies(),
}
