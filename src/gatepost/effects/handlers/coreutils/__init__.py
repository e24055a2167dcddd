"""The standard Unix commands: `rm` is in `files`, `cat` in `text` and `echo` in `builtins`."""
