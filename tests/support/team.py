"""A team: a real server and its machines."""

import fcntl

from support.home import Home


class Team:
    """A real server, and machines that each have a home of their own."""

    def __init__(self, server, root):
        self.server, self.machines, self._root = server, [], root
        self.admin = server.client(server.token("admin", "approver"))

    def machine(self, token=None, policy=""):
        folder = self._root / f"machine-{len(self.machines)}"
        folder.mkdir()
        self.machines.append(home := Home(folder))
        home.environment["GATEPOST_TOKEN"] = token or self.server.token(folder.name, "agent")
        home.policy(f'{policy}\n[team]\nurl = "{self.server.url}"\n')
        return home

    def pending(self):
        return self.admin.get("/api/requests").json["requests"]

    def answer(self, step, **more):
        [request] = self.pending()
        reply = self.admin.post(
            f"/api/requests/{request['id']}/{step}", {"digest": request["digest"], **more}
        )
        assert reply.status == 200, reply.text

    def stop_sync_workers(self):
        """Each ends once its ledger is gone."""
        for home in self.machines:
            (home.state / "ledger.db").unlink(missing_ok=True)
        for lock in (lock for home in self.machines for lock in home.state.glob("*courier*.lock")):
            with lock.open() as file:
                fcntl.flock(file, fcntl.LOCK_EX)
