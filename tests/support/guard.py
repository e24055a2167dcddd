"""A project with one test, and a session in it that is driven through real hook processes."""

TEST = "tests/test_price.py"
STRONG = "from price import total\n\n\ndef test_total():\n    assert total(2, 3) == 6\n"
WEAK = STRONG.replace("== 6", "is not None")
DOUBTFUL = STRONG.replace("== 6", "== 7")


class Session:
    def __init__(self, home):
        self.home = home
        self.write("def total(price, count):\n    return price * count\n", "price.py")
        self.write(STRONG)
        home.commit()

    def write(self, text, path=TEST):
        return self.home.write(f"project/{path}", text)

    def git(self, *commands):
        for command in commands:
            self.home.run("git", *command.split())

    def send(self, event, *flags, **variables):
        payload = {"hook_event_name": event, "session_id": "s1", "cwd": str(self.home.project)}
        return self.home.hook(payload, "--event", event, *flags, **variables)

    def start(self):
        assert self.send("SessionStart") == {}

    def stop(self, *flags, **variables):
        """Why it may not, or nothing."""
        return self.send("Stop", *flags, **variables).get("reason", "")

    def outcomes(self):
        return [row["outcome"] for row in self.home.receipts("test-review")]
