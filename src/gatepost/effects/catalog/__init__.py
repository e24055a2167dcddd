"""What programs do, in one module for each family.

A family, here or in `handlers`, has a table `PROGRAMS` from names to handlers. A key may hold several
names, separated by spaces. After adding a name, run `make index`. `index.py` lists where each one is.
"""
