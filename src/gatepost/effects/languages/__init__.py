"""Reads code in other languages than the shell's, without running it.

Python is parsed by `ast`, JavaScript and TypeScript by tree-sitter, and Perl, Ruby, PHP, Lua and R by one
forgiving parser. All give Python's kind of tree. One `Evaluator` follows literal values through it, and a
`Language` says what the library's functions do with them. Syntax that cannot be read is not understood.
"""
