"""Classification and regression trees (Breiman et al., 1984), with the rules and rounding of R's rpart."""
