"""Made-up credentials. They are built when a test runs, so that no file holds one."""

import random
import string

_random = random.Random(1)


def made_up(prefix, length):
    return prefix + "".join(_random.choices(string.ascii_letters + string.digits, k=length - 1)) + "7"


def private_key():
    armour = "-----{} OPENSSH PRIVATE KEY-----"
    return "\n".join([armour.format("BEGIN"), made_up("", 70), made_up("", 70), armour.format("END"), ""])
