"""What the catalog's forms are made of. Handlers with tables of their own use these too."""
