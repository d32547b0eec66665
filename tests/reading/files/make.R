# Writes the R files beside this script: Rscript make.R
types <- data.frame(
  whole = c(1L, NA, 3L),
  real = c(1.5, NA, 0.1),
  logical = c(TRUE, NA, FALSE),
  text = c("é", NA, "NA"),
  factor = factor(c("b", NA, "a"), c("z", "b", "a")),
  ordered = ordered(c("low", NA, "high"), c("low", "high")),
  date = as.Date("2020-01-01") + c(0, NA, 2)
)
named <- matrix(1:4, 2, dimnames = list(c("r", "s"), c("a", "b")))
helper <- function(x) x
saveRDS(types, "types.rds")
save(types, named, helper, file = "workspace.RData")
