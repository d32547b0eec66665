set.seed(99)
rows <- createDataPartition(data$y, p = 0.8, list = FALSE)
training <- data[rows, ]
testing <- data[-rows, ]
print(preProcess(training[, 1:7], method = "range"))

control <- trainControl(method = "boot", number = 6)
set.seed(1)
forest <- train(training[, 1:7], training$y, method = "rf", ntree = 60, trControl = control)
set.seed(1)
logit <- train(y ~ . + I(x2^2), data = training, method = "multinom", preProcess = "range",
               trControl = control, trace = FALSE)
set.seed(1)
bayes <- train(training[, 1:7], training$y, method = "nb", trControl = control)
for (fit in list(forest, logit, bayes)) print(fit)

resamps <- resamples(list(rf = forest, multinom = logit, nb = bayes))
print(summary(resamps))
difs <- diff(resamps)
print(summary(difs))
print(varImp(forest))
print(confusionMatrix(predict(logit, testing), testing$y))
postResample(predict(forest, testing), testing$y)
