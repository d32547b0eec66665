"""The main job, on real data and with no R: tune rda, then compare learners and combiners."""

import rstack as rs

iris = rs.data("iris")
rs.set_seed(123)
rows = rs.createDataPartition(iris["Species"], p=0.8, list=False)
training, testing = iris.iloc[rows], iris.iloc[-rows]

fit = rs.train("Species ~ .", training, method="rda", trControl=rs.trainControl(method="cv", number=10))
print(fit)
print(
    f"\nAccuracy on the {len(testing)} test rows: {(fit.predict(testing) == testing['Species']).mean():.3f}\n"
)

print(rs.compare_combiners("Class ~ .", rs.data("wine"), methodList=["knn", "nb", "rpart"]))
