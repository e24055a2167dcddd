"""No engine or server is contacted: the hook is only told that each earlier command has run."""

import hashlib

import pytest

OWN = ("own-resource", True)
ID = hashlib.sha256(b"a container").hexdigest()
RUN = "docker run -d --name pg postgres:16"


@pytest.mark.parametrize(
    ("earlier", "command"),
    [
        (RUN, "docker rm -f pg"),
        (RUN, "docker kill pg && docker container rm -fv pg 2>/dev/null || true"),
        (f"cd /tmp; timeout 60 {RUN} >/dev/null && sleep 2 && docker logs pg", "docker rm --force pg"),
        (f"set -e\n{RUN}\nsleep 2", "docker rm -f pg"),
        (f"{RUN} || exit 1; sleep 2", "docker rm -f pg"),
        ("podman create --name=a img && podman run --name b img", "podman rm -f a b"),
        ("docker network create net", "docker network rm net"),
        ("docker build -t app:latest .", "docker rmi -f app"),
        ("createdb -h localhost scratch", "dropdb -h localhost --if-exists scratch"),
        ("kind create cluster --name e2e", "kind delete cluster --name e2e"),
        ("k3d cluster create e2e --agents 2", "k3d cluster delete e2e"),
        ("true", f"{RUN} && docker exec pg pg_isready && docker rm -f pg"),
        ("true", "id=$(docker run -d postgres:16); pytest; docker rm -f $id"),
        (
            "docker volume rm data; true; docker volume rm data && docker volume create data",
            "docker volume rm data",
        ),
        ("docker compose down -v && docker compose up -d", "docker compose down -v"),
    ],
)
def test_what_it_made_is_its_to_remove(session, sessions, earlier, command):
    if earlier != "true":
        assert not session.rule(command)[1]
    session.pretend(earlier)
    assert session.rule(command) == OWN
    if earlier != "true":
        assert not sessions("s2").rule(command)[1]


@pytest.mark.parametrize(
    ("earlier", "command"),
    [
        (f"{RUN} || true", "docker rm -f pg"),
        (f"{RUN} || docker start pg", "docker rm -f pg"),
        (f"docker start pg || {RUN}", "docker rm -f pg"),
        (f"{RUN} || exit 0", "docker rm -f pg"),
        (f"{RUN}; echo done", "docker rm -f pg"),
        (f"{RUN} 2>&1 | tail -1", "docker rm -f pg"),
        (f"{RUN} &", "docker rm -f pg"),
        (f"! {RUN}", "docker rm -f pg"),
        (f"if [ -e x ]; then {RUN}; fi", "docker rm -f pg"),
        (f"sh -c '{RUN} || true'", "docker rm -f pg"),
        (f"echo {RUN}", "docker rm -f pg"),
        (f"ssh build-host {RUN}", "docker rm -f pg"),
        (f"{RUN} && docker rm -f pg", "docker rm -f pg"),
        ("docker run --rm --name pg postgres:16 true", "docker rm -f pg"),
        ("docker run -d postgres:16 --name pg", "docker rm -f pg"),
        ("true", f"{RUN}; docker rm -f pg"),
        (RUN, "docker rm -f pg other"),
        (RUN, "docker rm -f pg $(docker ps -aq)"),
        (RUN, "podman rm -f pg"),
        (RUN, "docker volume rm pg"),
        (RUN, "docker --context colima rm -f pg"),
        (RUN, "DOCKER_HOST=unix:///tmp/other.sock docker rm -f pg"),
        (RUN, "docker context use other && docker rm -f pg"),
        (RUN, "ssh build-host docker rm -f pg"),
        ("podman run -d --name pg postgres", "podman rm -f --depend pg"),
        ("podman network create --ignore net", "podman network rm net"),
        ("docker volume create data", "docker volume rm data"),
        ("docker compose up -d", "docker compose down -v"),
        ("docker compose down && docker compose up -d", "docker compose down -v"),
        ("docker compose down -v && docker compose up -d", "docker compose -p other down -v"),
        ("docker compose down -v && docker compose up -d", "docker --context colima compose down -v"),
        ("createdb app", "dropdb -p 5433 app"),
        ("createdb -h db.example.com app", "dropdb -h db.example.com app"),
        ("createdb app 2>/dev/null || true", "dropdb app"),
    ],
)
def test_what_may_be_the_persons_asks(session, earlier, command):
    session.pretend(earlier)
    assert not session.rule(command)[1]


def test_a_call_that_failed_or_has_not_ended_made_nothing(session):
    session.pretend(RUN, event="PostToolUseFailure")
    session.pretend(RUN, run_in_background=True)
    session.pretend(RUN, 'The container name "/pg" is already in use')
    assert session.rule("docker rm -f pg") == ("destroy", False)


@pytest.mark.parametrize(
    "later", ["docker rm pg", f"docker rm {ID}", "docker rename pg x", "docker context use x"]
)
def test_a_name_is_its_own_only_while_it_means_the_same_thing(session, later):
    session.pretend(RUN, f"{ID}\n")
    session.pretend("docker stop pg")
    assert session.rule("docker rm -f pg") == OWN
    session.pretend(later)
    assert not session.rule("docker rm -f pg")[1]


def test_a_printed_id_proves_it_unless_something_else_could_have_printed_it(session):
    session.pretend(f"{RUN}; docker inspect -f '{{{{.Id}}}}' pg", f"{ID}\n")
    assert not session.rule("docker rm -f pg")[1]
    assert not session.rule(f"docker rm -f {ID}")[1]
    session.pretend(f"{RUN}; sleep 3", f"{ID}\n")
    assert {session.rule(f"docker rm -f {name}") for name in ("pg", ID, ID[:12])} == {OWN}


def test_strict_asks_and_so_does_a_check(home, session):
    line = f"{RUN} && docker rm -f pg"
    assert home.decide(line).reasons[0].rule == "destroy"
    home.policy('profile = "strict"\n')
    assert session.rule(line) == ("own-resource", False)


@pytest.mark.parametrize(
    ("created", "is_own"),
    [
        (["Network app_default", 'Volume "app_data"', "Volume cache"], True),
        (["Network app_default", 'Volume "app_data"'], False),
        (['Volume "app_data"', "Volume cache"], False),
    ],
)
def test_a_compose_project_is_its_own_if_up_says_that_all_of_it_is_new(home, session, created, is_own):
    volumes = "volumes:\n  data:\n  other: {name: cache}\n  shared: {external: true}\n"
    home.write("project/compose.yaml", volumes)
    session.pretend(
        "docker compose up -d 2>&1 | tail -20", "".join(f" {each}  Created\n" for each in created)
    )
    assert session.rule("docker compose down -v")[1] is is_own
    home.write("project/compose.yaml", volumes + "  more: {name: theirs}\n")
    assert not session.rule("docker compose down --volumes")[1]
