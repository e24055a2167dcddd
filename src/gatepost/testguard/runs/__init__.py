"""Rerun from running tests: what runners print, how a session's runs ended, and the earlier tests."""
