"""The class that gives each method's `finalModel` R's fields. A method that is not listed gets the plain one."""

import pkgutil

from rstack.direct.model import DirectModel
from rstack.tuning.fitted import FittedModel

VIEWS = {
    "gbm": "boosting:GbmFit",
    "glm": "linear:GlmFit",
    "glmnet": "glmnet:GlmnetFit",
    "knn": "neighbours:KnnFit",
    "lda": "discriminant:LdaFit",
    "lm": "linear:LmFit",
    "multinom": "networks:MultinomFit",
    "nb": "bayes:NaiveBayesFit",
    "nnet": "networks:NnetFit",
    "pcr": "pls:PlsFit",
    "pls": "pls:PlsFit",
    "qda": "discriminant:QdaFit",
    "rda": "discriminant:RdaFit",
    "rf": "forest:ForestFit",
    "rpart": "tree:RpartFit",
    "svmLinear": "svm:SvmFit",
    "svmLinear2": "svm:SvmFit",
    "svmPoly": "svm:SvmFit",
    "svmRadial": "svm:SvmFit",
    "treebag": "bagging:TreebagFit",
}


def view_of(fit: FittedModel) -> DirectModel:
    view = pkgutil.resolve_name(f"rstack.direct.{VIEWS.get(fit.family.name, 'model:DirectModel')}")
    return view(fit.data, fit.fitted)
