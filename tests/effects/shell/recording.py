"""A system that only writes down what the interpreter tells it."""

from gatepost.effects.shell.interpreter import Interpreter
from gatepost.effects.shell.state import State
from gatepost.effects.shell.system import Command
from gatepost.effects.shell.values import show, unknown

HOME = "/home/ada"
PROJECT = "/project"
DIRECTORIES = {"/", "/tmp", HOME, PROJECT, f"{PROJECT}/src"}


class Recording:
    def __init__(self, script: str) -> None:
        self.commands: list[Command] = []
        self.opened: list[tuple[str, str]] = []
        self.files: dict[str, str] = {}
        self.problems: list[str] = []
        self.fork_bombs: list[str] = []
        self._interpreter = Interpreter(self)
        self.printed = self._interpreter.run_shell(script, State.starting(PROJECT, {"HOME": HOME}))

    def calls(self, program: str) -> list[Command]:
        return [command for command in self.commands if command.argv[0] == program]

    def run(self, command: Command) -> str:
        match command.argv:
            case ("echo", *words):
                return " ".join(words) + "\n"
            case ("cat",):
                return command.stdin or ""
            case ("sh",):
                return self._interpreter.run_shell(command.stdin or "", command.state)
            case ("sh", "-c", text):
                return self._interpreter.run_shell(text, command.state)
        self.commands.append(command)
        return unknown(f"$({show(command.argv[0])})")

    def on_success(self, state):
        return state

    def open(self, path: str, mode: str) -> None:
        self.opened.append((path, mode))

    def store(self, path: str, text: str) -> None:
        self.files[path] = self.files.get(path, "") + text

    def contents(self, text: str) -> str:
        return text

    def script(self, path: str) -> str:
        return self.files.get(path, "")

    def is_directory(self, path: str) -> bool:
        return path in DIRECTORIES

    def not_understood(self, text: str, why: str) -> None:
        self.problems.append(why)

    def lacks_variable(self, name: str) -> bool:
        return False

    def fork_bomb(self, function: str) -> None:
        self.fork_bombs.append(function)
