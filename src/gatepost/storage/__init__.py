"""All local SQL (the ledger, requests, checkpoints and baselines), and facts about the disk and git."""
