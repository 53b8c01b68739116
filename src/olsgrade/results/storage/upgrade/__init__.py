"""Brings a results folder from an earlier release up to date. Nothing else knows of the earlier formats."""
