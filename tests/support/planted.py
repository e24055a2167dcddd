"""Made-up credentials, built at run time. The same seed gives the same one."""

import random
import string


def characters(count, seed):
    return "".join(random.Random(seed).choices(string.ascii_letters + string.digits, k=count))


def token(seed="token"):
    return "ghp_" + characters(36, seed)


def password(seed="password"):
    return "7" + characters(19, seed)


def private_key():
    lines = [characters(64, f"key {n}") for n in range(4)]
    return "\n".join([f"-----BEGIN {'PRIVATE'} KEY-----", *lines, f"-----END {'PRIVATE'} KEY-----\n"])
