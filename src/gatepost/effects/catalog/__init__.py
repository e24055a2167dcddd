"""What programs do, as data: one TOML file for each family. docs/reference/programs.md has the forms.

A family in `handlers` has a table `PROGRAMS` instead, whose keys may hold several names. `index.py` lists
where each name is, so that a call reads only the families that it names. After adding one, run `make index`.
"""
