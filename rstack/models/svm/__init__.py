"""Support vector machines. One solver and one probability layer serve e1071's flavour and kernlab's."""
