# Best subsets of every size by leaps, then the size with the lowest AIC.
table <- as.matrix(data.table::fread(commandArgs(trailingOnly = TRUE)))
last <- ncol(table)
rss <- summary(leaps::regsubsets(table[, -last], table[, last], nvmax = last - 1, really.big = TRUE))$rss
print(which.min(2 * seq_along(rss) + nrow(table) * log(rss)))
