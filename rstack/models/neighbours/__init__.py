"""The search and the vote behind k nearest neighbours."""
