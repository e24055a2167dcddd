"""Tests and migrations, and the database that they would reach. Nothing connects to one."""

import pytest
from support.recipes import misjudged, project

REMOTE = "postgres://app:hunter2@shop.example.com/shop"
LOCAL = "postgres://app:hunter2@localhost:5432/shop"
DOTENV = {".env": f'API_URL=https://api.example.com\nDATABASE_URL="{REMOTE}" # live\r\n'}


def test_an_address_on_the_line(home):
    project(home, {"compose.yaml": "services:\n  store: {container_name: shop-db}\n"}, DOTENV)
    assert not misjudged(
        home,
        f"""
        ask   DATABASE_URL={REMOTE} pytest
        ask   export DATABASE_URL={REMOTE}; uv run python -m unittest
        ask   PGHOST=10.0.0.5 go test ./...
        ask   DB_HOST=prod-db bundle exec rspec
        ask   MONGODB_URI=mongodb+srv://a:b@cluster.example.net/x npx jest
        ask   pytest --database={REMOTE}
        allow DATABASE_URL={LOCAL} pytest
        allow DATABASE_URL=postgres://store/x pytest
        allow DB_HOST=shop-db:5432 pytest
        allow DATABASE_URL=sqlite:///a.db pytest
        allow DATABASE_URL='postgres:///x?host=/run/postgresql' pytest
        allow DATABASE_URL={REMOTE} TEST_DATABASE_URL={LOCAL} pytest
        allow PROD_DATABASE_URL={REMOTE} pytest
        allow DATABASE_URL={REMOTE} pytest --collect-only
        allow DATABASE_URL={REMOTE} go build ./...
        allow pytest
        allow alembic upgrade head
        allow source .env; pytest
        ask   set -a; source .env; set +a; pytest
        ask   export $(grep -v '^#' .env | xargs) && pytest
        ask   export $(cat .env) && pytest
        ask   npx dotenv -e .env -- jest
        ask   uv run --env-file .env pytest
        ask   node --env-file=.env --test
        ask   npx prisma migrate dev
        allow DATABASE_URL={LOCAL} npx prisma migrate dev
        """,
    )


def test_an_address_in_the_hosts_environment(home):
    home.environment["DATABASE_URL"] = REMOTE
    assert not misjudged(
        home,
        f"""
        ask   cargo test
        ask   npx c8 --reporter lcov node --test
        ask   rails db:migrate
        ask   python manage.py migrate
        allow DATABASE_URL={LOCAL} pytest
        allow env -u DATABASE_URL pytest
        allow ls
        """,
    )
    assert "hunter2" not in repr(home.decide("pytest; psql $DATABASE_URL"))


NODE = {"db.js": "require('dotenv').config()\n", "a.test.js": "require('./db')\n", "pure.test.js": "1\n"}
PYTHON = {
    "app/db.py": "from dotenv import load_dotenv\nload_dotenv()\n",
    "tests/test_a.py": "from app import db\n",
}
FOR_TESTS = {".env.test": f"DATABASE_URL={LOCAL}\n"}


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (NODE, "ask npx jest\nask node --test a.test.js\nallow node --test pure.test.js\nallow pytest"),
        (NODE | {"db/migrate.js": "require('../db.js')"}, "ask node db/migrate.js\nallow node db.js"),
        (NODE | FOR_TESTS, "ask npx jest\nallow npx dotenv -e .env.test -- jest"),
        (NODE | FOR_TESTS | {"db.js": "require('dotenv').config({path: '.env.test'})"}, "allow npx jest"),
        (NODE | FOR_TESTS | {"db.js": "require('dotenv-flow').config()"}, "allow npx jest"),
        (PYTHON, "ask pytest -q\nask pytest tests/test_a.py::test_x"),
        (PYTHON | {"tests/test_a.py": "import math\n"}, "allow pytest"),
        (PYTHON | {"conftest.py": "os.environ['DATABASE_URL'] = 'sqlite://'\n"}, "allow pytest"),
        (PYTHON | {"alembic/env.py": "import app.db\n"}, "ask alembic upgrade head\nallow alembic history"),
        ({"Gemfile": "gem 'dotenv-rails'\n"}, "ask rails test\nask rails db:migrate"),
        ({"Gemfile": "gem 'dotenv-rails'\n"} | FOR_TESTS, "allow rails test\nask rails db:migrate"),
        ({"artisan": "<?php\n"}, "ask php artisan test\nask php artisan migrate\nask vendor/bin/phpunit"),
        ({"artisan": "<?php\n", ".env.testing": "DB_CONNECTION=sqlite\n"}, "allow php artisan test"),
        ({"Makefile": "include .env\nexport\ntest:\n\tpytest\n"}, "ask make test"),
        ({"Makefile": "include .env\ntest:\n\tpytest\n"}, "allow make test"),
        ({"justfile": "set dotenv-load\ntest:\n  pytest\n"}, "ask just test"),
    ],
)
def test_a_dotenv_counts_only_if_it_is_loaded(home, files, expected):
    if "Makefile" in files:
        files = files | {".env": f"DATABASE_URL={REMOTE}\n"}
    project(home, DOTENV | files)
    assert not misjudged(home, expected)
    assert not any("hunter2" in repr(home.decide(line.split(maxsplit=1)[1])) for line in expected.split("\n"))


def test_other_addresses_in_a_loaded_file_do_not_make_a_migration_live(home):
    files = {"justfile": "set dotenv-load\nup:\n  alembic upgrade head\n"}
    project(home, files, {".env": f"API_URL=https://api.example.com\nDATABASE_URL={LOCAL}_prod\n"})
    assert not misjudged(home, "allow just up")


def test_the_hook_names_the_host_and_where_it_is_set(home):
    project(home, NODE, DOTENV)
    assert home.shell_hook("node --test pure.test.js")[0] is None
    with home.untouched():
        permission, reason = home.shell_hook("node --test a.test.js")
    assert permission == "deny"
    assert "the database on shop.example.com (DATABASE_URL in .env)" in reason
    assert "hunter2" not in reason + str(home.receipts())
