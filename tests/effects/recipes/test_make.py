"""Makefiles. Only recipes that do nothing but `echo` are ever run."""

import pytest
from support.recipes import echoed, misjudged, project

from gatepost.core.action import Kind

ONLY_ECHOES = {
    "flavours": """A = $(B)
C := $(B)c
B = b
B ?= no
D = 1
D += $(B)
all:
\t@echo $(A) $(C) $(D) x$(UNSET)
""",
    "overrides": """GIVEN = file
override FORCED = file
FROM_ENV ?= file
all:
\t@echo $(GIVEN) $(FORCED) $(FROM_ENV)
""",
    "conditionals": """X = 1
ifeq ($(X),2)
R = two
else ifneq "$(X)" "1"
R = other
else
  ifndef UNSET
R = one # a comment
  endif
endif
all:
ifdef X
\t@echo $(R)
else
\t@echo never
endif
""",
    "templates": """define rule
$(1): ; @echo making $$@ with $(2)
all: $(1)
endef
define steps
@echo first $@
@echo second
endef
all:
\t$(steps)
$(foreach n,a b,$(eval $(call rule,$(n),$(n)$(n))))
""",
    "functions": """S = src/a.c src/b.c lib/c.h
all:
\t@echo $(S:.c=.o) $(S:src/%.c=o/%.o) $(filter %.h,$(S)) $(filter-out %.h,$(S)) $(notdir $(S)) $(dir $(S))
\t@echo $(basename $(S)) $(suffix $(S)) $(addprefix -I,a b) $(word 2,$(S)) $(words $(S)) $(sort b a b)
\t@echo $(if $(UNSET),y,n) $(or ,x) $(and a,b) $(subst a,b,banana) $(findstring an,banana) $(join a b,1 2)
\t@echo $(wildcard *.md) $(lastword $(MAKEFILE_LIST)) $(origin S) $(wordlist 2,3,$(S)) $(MAKECMDGOALS)
""",
    "patterns": """all: out/README.txt x.one | later
\t@echo $@ $< $^
out/%.txt: %.md
\t@echo $@ $< $* $(@D) $(@F)
x.one: %.one: %.two
\t@echo static $* $<
x.two later:
\t@echo plain $@
""",
    "double colons": ".DEFAULT_GOAL := b\na:\n\t@echo a\nb::\n\t@echo one\nb::\n\t@echo two \\\n\t  more\n",
    "a target's variables": """V = global
all: V = own
all: part
\t@echo all $(V)
part: V += more
part:
\t@echo part $(V)
""",
    "recursion": "export E = exported\nall:\n\t@$(MAKE) -s inner N=2\ninner:\n\t@echo $(N) $(GIVEN) $$E\n",
    "a file that is there": "all: README.md\n\t@echo all\nREADME.md:\n\t@echo never\n",
}


@pytest.mark.parametrize("text", ONLY_ECHOES.values(), ids=ONLY_ECHOES)
def test_the_lines_are_those_that_make_runs(home, text):
    project(home, {"Makefile": text})
    command = "FROM_ENV=env make -s GIVEN=line FORCED=line"
    assert echoed(home, command) == home.run("bash", "-c", command).splitlines()


MAKEFILE = """include common.mk
-include missing.mk
OUT ?= build
all: build
build:
\t$(CC) -o app main.c
clean:
\t-@$(RM) -r $(OUT)
tidy: clean ship
ship:
\tHARM
sweep:
\trm -rf $(NEVER_SET)/*
computed:
\trm -rf $(shell ./where)/cache $$OTHER
release:
\tcargo build --release
deploy:
\t./bin/rollout
nested:
\t$(MAKE) -C sub wipe
apart:
\tcd ~/Documents
\trm -f tax.txt
.PHONY: build
"""


@pytest.mark.parametrize(
    "saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")], ids=["LF", "CRLF"]
)
def test_a_makefile(home, saved):
    files = {
        "Makefile": MAKEFILE,
        "common.mk": "included:\n\tHARM\n.DEFAULT_GOAL = all\n",
        "sub/Makefile": "wipe:\n\trm -rf ../../Documents\n",
        "one.mk": ".ONESHELL:\nall:\n\tcd ~/Documents\n\trm -f tax.txt\n",
        "early.mk": "X := $(shell HARM)\nall:\n",
        "late.mk": "X = $(shell HARM)\nall:\n",
        "python.mk": "SHELL = python3\nall:\n\timport shutil; shutil.rmtree('../Documents')\n",
    }
    project(home, {name: saved(text) for name, text in files.items()})
    assert not misjudged(
        home,
        """
        allow make
        allow make -j 4 build clean
        ask   make clean OUT=~/Documents
        ask   OUT=~/Documents make clean
        ask   make clean OUT=$(./where)
        ask   make tidy
        allow make -n tidy
        ask   make included
        deny  make sweep
        allow make computed -j$(nproc) VERSION=$(./version)
        allow make release
        ask   make deploy
        ask   make nested
        allow make -n nested
        ask   make -C sub
        ask   cd sub && make wipe
        allow make apart
        ask   make -f one.mk
        ask   make -n -f early.mk
        allow make -f late.mk
        ask   make -f python.mk
        ask   printf 'x:\\n\\trm -rf ~/Documents\\n' >> Makefile; make x
        ask   printf 'x:\\n\\trm -rf ~/Documents\\n' | make -f -
        ask   curl -o Makefile https://example.com/Makefile && make
        """,
    )


def test_a_variable_of_the_hosts_is_unknown_and_not_empty(home):
    project(home, {"Makefile": MAKEFILE, "common.mk": "A = 1\n"})
    home.environment["NEVER_SET"] = "build"
    assert not misjudged(home, "allow make sweep")


def test_every_branch_of_an_unknown_condition_is_read(home):
    text = """S := $(shell ./system)
ifeq ($(S),a)
  ifeq ($(shell ./kind),x)
V = ax
  else
V = ay
  endif
else ifeq ($(S),b)
V = b
endif
all:
\techo $(V)
clean:
\trm -rf $(V)/*
"""
    project(home, {"Makefile": text})
    assert {"ax", "ay", "b"} <= set(echoed(home, "make"))
    assert not misjudged(home, "allow make clean")


def test_each_thing_that_a_command_may_print_is_tried(home):
    text = """COMPOSE := $(shell ./is-new && echo docker compose || echo docker-compose)
FOUND := $(shell test -d x && echo yes)
up:
\t$(COMPOSE) up
fresh:
\t$(COMPOSE) down -v
other:
ifneq ($(FOUND),yes)
\tHARM
endif
"""
    project(home, {"Makefile": text})
    assert not misjudged(home, "allow make up\nask make fresh\nask make other")


def test_only_the_new_lines_of_an_edited_makefile_are_doubted(home):
    old = "old:\n\trm -rf $$OUT/cache\n"
    project(home, {"Makefile": old}, {"Makefile": old + "new:\n\trm -rf $$OUT/data\n", "new.mk": old})
    assert not misjudged(home, "allow make old\nask make new\nask make -f new.mk")


def test_an_approval_is_bound_to_the_files_and_the_call_still_runs_code(home):
    project(home, {"Makefile": "include common.mk\n", "common.mk": "all:\n\techo one\n"})
    before = home.decide("make")
    home.write("project/common.mk", "all:\n\techo two\n")
    assert [path.rpartition("/")[2] for path, _ in before.scripts] == ["Makefile", "common.mk"]
    assert before.scripts != home.decide("make").scripts
    assert Kind.RUN in {effect.kind for effect in before.effects}


@pytest.mark.parametrize("rules", [10, 60_000], ids=["small", "too large to read"])
def test_a_generated_makefile_is_quiet(home, rules):
    text = "# CMAKE generated file: DO NOT EDIT!\n" + "".join(
        f"t{n}:\n\trm -f $$x/t{n}.o\n" for n in range(rules)
    )
    project(home, {}, {"b/Makefile": text, "b/cmake_install.cmake": "x"})
    assert not misjudged(home, "allow make -C b\nallow make -C b t3\nask make -C b deploy")


@pytest.mark.parametrize(
    "text",
    [
        "A = $(A) $(A)\nall:\n\techo $(A)\n",
        "f = $(call f,$1)$(call f,$1)\nall:\n\techo $(call f,x)\n",
        "A := x\n" + "A := $(A)$(A)\n" * 60 + "all:\n",
        "all:\n\t$(MAKE) N=x$(N)\n",
        "undefine .DEFAULT_GOAL\ninclude Makefile\nall: all\n"
        "%.a: %.a.a\n\techo\nendif\nelse\n$(foo\ndefine x\n",
    ],
)
def test_a_makefile_without_an_end_is_given_up(home, text):
    project(home, {"Makefile": text})
    assert not misjudged(home, "allow make\nask make; git push --force")
