"""Programs whose reading takes real code, and what the catalog's tables are built from."""
