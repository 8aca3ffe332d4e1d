"""Analyses of a Recording. They cannot tell synthetic from real."""
