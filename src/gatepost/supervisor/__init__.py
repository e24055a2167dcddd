"""The kernel's view of a running command.

`launch`, `loop`, `kernel`, `operations`, `terms` and `presence` start with every command, so they import next
to nothing and decide nothing. `judge` and the rest answer them from another process, outside the filter.
"""
