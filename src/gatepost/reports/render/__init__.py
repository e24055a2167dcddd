"""Reports as terminal text, Markdown, JSON and HTML. In each, what an agent wrote stays text."""
