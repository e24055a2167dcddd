"""Makefiles, justfiles, Taskfiles and mise tasks, read without running them."""
