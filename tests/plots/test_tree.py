from itertools import combinations

import pytest
from matplotlib import pyplot

import rstack as rs
from r_reference.datasets import load


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    pyplot.close("all")


def _awkward(name):
    data = load(name).rename(columns={"x1": "cost in $ or $^"})
    return data.assign(
        colour=data["colour"].cat.rename_categories(lambda level: f"a rather pale shade of {level}")
    )


@pytest.mark.parametrize("name", ["mixed5", "mixed_regression"])
@pytest.mark.parametrize("own_axes", [False, True])
def test_no_text_of_a_large_tree_overlaps_or_leaves_the_figure(name, own_axes):
    fit = rs.rpart("y ~ .", _awkward(name), cp=0.001, minsplit=12, xval=0)
    assert (fit.frame["var"] == "<leaf>").sum() > 20
    figure = fit.plot(ax=pyplot.subplots(figsize=(9, 7), dpi=200)[1] if own_axes else None)
    figure.canvas.draw()
    boxes = [text.get_window_extent() for text in figure.axes[0].texts]
    assert not any(first.overlaps(second) for first, second in combinations(boxes, 2))
    assert all(figure.bbox.contains(*box.min) and figure.bbox.contains(*box.max) for box in boxes)


def test_branches_and_leaves_are_labelled(iris):
    fit = rs.rpart("Species ~ .", iris)
    texts = {text.get_text() for text in fit.plot().axes[0].texts}
    assert {"Petal.Length < 2.45", "Petal.Width ≥ 1.75", "virginica", "54"} <= texts
    assert "150" in {text.get_text() for text in fit.prune(1).plot().axes[0].texts}
