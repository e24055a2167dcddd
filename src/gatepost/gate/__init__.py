"""The one path of every call: `pipeline.begin` and `pipeline.finish`."""
