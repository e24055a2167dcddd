"""Reads code in other languages than the shell's, without running it.

Python is parsed by `ast`. JavaScript, Perl, Ruby, PHP, Lua and R go through one forgiving parser that
builds the same kind of tree. One `Walker` follows literal values through it, and a `Language` says what
the library's functions do with them.
"""
