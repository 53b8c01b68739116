"""The results folder: how it is opened, and where submissions, records and decisions are kept in it."""
