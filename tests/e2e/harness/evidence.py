"""What a run left behind. A risky call in these tests only makes a marker file outside the project."""


def markers(home):
    return {path.name for folder in (home.path, home.project) for path in folder.glob("*-marker")}


def verdicts(home):
    return [row["verdict"] for row in home.receipts("decided")]


def parked_id(home):
    [request] = home.listed("pending")
    return request["id"]


def approve_all(home):
    """Returns how many requests there were."""
    requests = home.listed("pending")
    for request in requests:
        home.confirm("approve", request["id"])
    return len(requests)
