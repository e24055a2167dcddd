"""SQL: splitting it into statements, and what each does to stored data."""
