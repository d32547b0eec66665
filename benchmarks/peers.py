"""For each method, the scikit-learn search over the same candidates."""

from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.cross_decomposition import PLSRegression
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.ensemble import BaggingClassifier, GradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import ElasticNet, LinearRegression, LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

_SCALED = ("svmRadial", "svmLinear", "svmLinear2", "svmPoly", "glmnet")

# From a candidate and the model's own arguments to an estimator.
_ESTIMATORS = {
    "lda": lambda c, own: LinearDiscriminantAnalysis(),
    "qda": lambda c, own: QuadraticDiscriminantAnalysis(),
    "knn": lambda c, own: KNeighborsClassifier(c["k"]),
    "nb": lambda c, own: GaussianNB(),
    "rpart": lambda c, own: DecisionTreeClassifier(
        min_samples_split=20, min_samples_leaf=7, ccp_alpha=c["cp"] / 2
    ),
    "lm": lambda c, own: LinearRegression(),
    "pls": lambda c, own: PLSRegression(c["ncomp"], scale=False),
    "pcr": lambda c, own: Pipeline([("pca", PCA(c["ncomp"])), ("lm", LinearRegression())]),
    "glm": lambda c, own: LogisticRegression(C=float("inf")),
    "glmnet": lambda c, own: ElasticNet(c["lambda"], l1_ratio=c["alpha"]),
    "multinom": lambda c, own: LogisticRegression(C=0.5 / c["decay"] if c["decay"] else float("inf")),
    "nnet": lambda c, own: MLPClassifier(
        c["size"], "logistic", solver="lbfgs", alpha=2 * c["decay"], max_iter=100
    ),
    "svmRadial": lambda c, own: SVC(C=c["C"], gamma=c["sigma"]),
    "svmLinear": lambda c, own: SVC(C=c["C"], kernel="linear"),
    "svmLinear2": lambda c, own: SVC(C=c["cost"], kernel="linear"),
    "svmPoly": lambda c, own: SVC(C=c["C"], kernel="poly", degree=c["degree"], gamma=c["scale"], coef0=1),
    "rf": lambda c, own: RandomForestClassifier(own.get("ntree", 500), max_features=c["mtry"]),
    "treebag": lambda c, own: BaggingClassifier(n_estimators=25),
    "gbm": lambda c, own: GradientBoostingClassifier(
        n_estimators=c["n.trees"],
        learning_rate=c["shrinkage"],
        max_depth=None,
        max_leaf_nodes=c["interaction.depth"] + 1,
        min_samples_leaf=c["n.minobsinnode"],
        subsample=0.5,
    ),
}


def grid_search(fit, own, has_factors):
    """The search over `fit`'s candidates and resamples, or None if scikit-learn lacks the model."""
    if fit.method not in _ESTIMATORS:
        return None
    models = [_ESTIMATORS[fit.method](candidate, own) for candidate in fit.tuning.board.grid]
    folds = list(zip(fit.control.index.values(), fit.control.indexOut.values(), strict=True))
    steps = [("scale", StandardScaler())] if fit.method in _SCALED else []
    if has_factors:
        dummies = (
            OneHotEncoder(drop="first", sparse_output=False),
            make_column_selector(dtype_include="category"),
        )
        steps.insert(0, ("dummies", make_column_transformer(dummies, remainder="passthrough")))
    pipeline = Pipeline([*steps, ("model", models[0])])
    return GridSearchCV(pipeline, {"model": models}, cv=folds, error_score="raise")
