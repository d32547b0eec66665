set.seed(2024)
rows <- createDataPartition(data$progression, p = 0.75, list = FALSE)
training <- data[rows, ]
testing <- data[-rows, ]
print(preProcess(training[, 1:10], method = c("YeoJohnson", "center", "scale")))

control <- trainControl(method = "repeatedcv", number = 5, repeats = 2)
set.seed(1)
linear <- train(progression ~ . + bmi:bp + I(s5^2), data = training, method = "lm", trControl = control)
set.seed(1)
pls <- train(progression ~ ., data = training, method = "pls", tuneLength = 5,
             preProc = c("center", "scale"), trControl = control)
grid <- expand.grid(n.trees = c(40, 80), interaction.depth = c(1, 2), shrinkage = 0.1, n.minobsinnode = 10)
set.seed(1)
boosted <- train(progression ~ ., data = training, method = "gbm", tuneGrid = grid, trControl = control,
                 verbose = FALSE)
for (fit in list(linear, pls, boosted)) print(fit)

resamps <- resamples(list(lm = linear, pls = pls, gbm = boosted))
print(summary(resamps))
difs <- diff(resamps)
print(summary(difs))
library(gbm)
print(varImp(boosted))
postResample(predict(pls, testing), testing$progression)
