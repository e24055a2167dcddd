"""`gatepost mutate`: break one assertion or guard at a time, and see whether any test notices."""
