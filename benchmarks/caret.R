# The R side of caret.py: Rscript caret.R TABLE.csv REPEATS
#
#   micromamba create -y -p RENV -c conda-forge r-base=4.3 r-caret 'r-xgboost=1.7.6=cpu*' \
#       r-ranger r-kernlab r-nnet r-e1071
given <- commandArgs(trailingOnly = TRUE)
rows <- read.csv(given[1])
repeats <- as.integer(given[2])
features <- as.data.frame(lapply(rows[names(rows) != "HHV"], function(v) (v - min(v)) / diff(range(v))))
suppressPackageStartupMessages(library(caret))

report <- function(name, method, candidate, ...) {
  cross_validate <- function(count) {
    plan <- trainControl(method = "repeatedcv", repeats = count, savePredictions = TRUE)
    model <- suppressWarnings(
      train(features, rows$HHV, method, tuneGrid = as.data.frame(candidate), trControl = plan, ...)
    )
    model$pred
  }
  set.seed(0)
  cross_validate(1)  # so that loading the package is not timed
  before <- proc.time()
  held_out <- cross_validate(repeats)
  seconds <- sum((proc.time() - before)[c("user.self", "sys.self")])
  writeLines(paste(name, 100 * seconds / repeats, RMSE(held_out$pred, held_out$obs), sep = ","))
}

writeLines("learner,ms,rmse")
report("rf", "ranger", list(mtry = 2, splitrule = "extratrees", min.node.size = 5), num.threads = 1)
report("svr", "svmRadial", list(sigma = 0.637, C = 1))
report("ann", "nnet", list(size = 3, decay = 0.1), linout = TRUE, trace = FALSE)
report("xgb", "xgbTree", nthread = 1, verbosity = 0, candidate = list(
  nrounds = 50, max_depth = 1, eta = 0.3, gamma = 0, colsample_bytree = 0.8,
  min_child_weight = 1, subsample = 1
))
report("knn", "knn", list(k = 7))
