"""Databases, queues, migrations and data pipelines. SQL clients are in `handlers`."""
