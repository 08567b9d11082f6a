# `Rscript peers.R NAME FILE`: each job as it is done in R. y is the last column.
arguments <- commandArgs(trailingOnly = TRUE)
table <- data.table::fread(arguments[2], data.table = FALSE)
terms <- head(names(table), -1)

peers <- list(
  # The best subset of every size, and then the size with the lowest AIC.
  leaps = function() {
    found <- leaps::regsubsets(as.matrix(table[terms]), table$y, nvmax = length(terms), really.big = TRUE)
    rss <- summary(found)$rss
    which.min(2 * seq_along(rss) + nrow(table) * log(rss))
  },
  # A fit for every subset, as in MuMIn's dredge.
  lm_loop = function() {
    aic <- function(bits) AIC(lm(reformulate(c("1", terms[intToBits(bits)[seq_along(terms)] > 0]), "y"), table))
    which.min(sapply(seq(0, 2^length(terms) - 1), aic))
  },
  step = function() step(lm(y ~ 1, table), reformulate(terms), trace = 0)$call,
  arima_loop = function() {
    powers <- poly(table$x, 10)
    which.min(sapply(1:10, function(degree) arima(table$y, c(1, 0, 0), xreg = powers[, 1:degree])$aic))
  }
)
print(peers[[arguments[1]]]())
