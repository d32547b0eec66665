"""The study's peer: scikit-learn's StackingClassifier on eight untuned learners, and the outer folds."""

import warnings

from sklearn.compose import ColumnTransformer, make_column_selector
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.ensemble import RandomForestClassifier, StackingClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier


def outer_folds(data, number, seed):
    """Stratified (training, held-out) positions. The outcome is the last column."""
    with warnings.catch_warnings(action="ignore"):  # a class may have fewer rows than there are folds
        return list(StratifiedKFold(number, shuffle=True, random_state=seed).split(data, data.iloc[:, -1]))


def stacking_classifier(seed):
    """The inner folds are shuffled: several files are sorted, and the default folds follow row order."""
    numbers = make_pipeline(SimpleImputer(strategy="median"), StandardScaler())
    levels = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    columns = ColumnTransformer(
        [
            ("numbers", numbers, make_column_selector(dtype_include="number")),
            ("levels", levels, make_column_selector(dtype_exclude="number")),
        ]
    )
    learners = [
        ("lda", LinearDiscriminantAnalysis()),
        ("qda", QuadraticDiscriminantAnalysis(solver="eigen", shrinkage=0.1)),
        ("logit", LogisticRegression(max_iter=1000)),
        ("knn", KNeighborsClassifier()),
        ("nb", GaussianNB()),
        ("tree", DecisionTreeClassifier(random_state=seed)),
        ("svm", SVC(probability=True, random_state=seed)),
        ("forest", RandomForestClassifier(random_state=seed)),
    ]
    folds = StratifiedKFold(5, shuffle=True, random_state=seed)
    final = LogisticRegression(max_iter=1000)
    return make_pipeline(columns, StackingClassifier(learners, final, cv=folds))


def peer_posteriors(training, testing, seed):
    """The peer's class probabilities for `testing`, and the labels of their columns."""
    with warnings.catch_warnings(action="ignore"):
        fitted = stacking_classifier(seed).fit(training.iloc[:, :-1], training.iloc[:, -1].to_numpy())
        return fitted.predict_proba(testing.iloc[:, :-1]), fitted.classes_
