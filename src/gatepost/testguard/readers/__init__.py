"""One reader per language. Each module has `read(path, text) -> Outline`, which raises `Unreadable`."""
