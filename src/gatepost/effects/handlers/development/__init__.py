"""Test runners, linters, compilers, editors and other tools of development."""
