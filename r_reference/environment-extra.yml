# A second R, for the packages that conda-forge builds only for R 4.5. It has no klaR; environment.yml has.
# It records extra.json, and holds the peer that stacking is timed against.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - pip
  - rpy2
  - r-base=4.5
  - r-caret
  - r-caretensemble
  - r-e1071
  - r-gbm
  - r-kernlab
  - r-mlmetrics
  - r-naivebayes
  - r-randomforest
