"""The state of one analysis, and `Call`, through which a handler reports effects. It knows no program."""
