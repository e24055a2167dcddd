"""Code for `python -c` that runs its arguments under another listener, where no supervisor can start."""

FOREIGN = """import os, sys
from gatepost.supervisor import kernel
kernel._NUMBERS = {"swapoff": (168, 225)}
os.set_inheritable(kernel.install_filter(), True)
os.execv(sys.argv[1], sys.argv[1:])"""
