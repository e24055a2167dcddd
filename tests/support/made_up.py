"""Credentials that look real and open nothing. The same seed gives the same one."""

import random
import string


def characters(count, seed=0):
    return "".join(random.Random(seed).choices(string.ascii_letters + string.digits, k=count))


def token(seed=0):
    return "ghp_" + characters(36, seed)


def private_key(seed=0):
    marker = "-----{} RSA PRIVATE " + "KEY-----"
    lines = [characters(64, f"{seed} {line}") for line in range(6)]
    return "\n".join([marker.format("BEGIN"), *lines, marker.format("END")]) + "\n"


def password(seed="password"):
    return "7" + characters(19, seed)
