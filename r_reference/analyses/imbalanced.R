set.seed(7)
rows <- createDataPartition(data$y, p = 0.7, list = FALSE)
training <- data[rows, ]
testing <- data[-rows, ]
filling <- preProcess(training[, 1:4], method = "medianImpute")
print(filling)
complete <- predict(filling, testing)

control <- trainControl(method = "cv", number = 5, classProbs = TRUE, summaryFunction = twoClassSummary,
                        sampling = "down")
fits <- list()
for (method in c("glm", "knn", "rpart")) {
  set.seed(1)
  fits[[method]] <- train(y ~ ., data = training, method = method, metric = "ROC",
                          preProcess = c("medianImpute", "center", "scale"), na.action = na.pass,
                          trControl = control)
  print(fits[[method]])
}

resamps <- resamples(fits)
print(summary(resamps))
print(varImp(fits$glm))
print(confusionMatrix(fits$glm))
print(confusionMatrix(predict(fits$glm, complete), testing$y, positive = "yes", mode = "everything"))
predict(fits$knn, complete, type = "prob")$yes
