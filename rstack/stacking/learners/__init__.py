"""Families that have no ancestor in R, made for the default library."""
