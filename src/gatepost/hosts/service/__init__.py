"""The resident service, which answers hooks from a process that has loaded the gate already."""
