"""Tools that back up, convert or clean files. `rm` and `cp` are in `handlers`."""
