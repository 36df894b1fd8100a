"""Covariates, batches and paired designs."""

import numpy as np
import pandas as pd
import pytest
from sklearn.pipeline import make_pipeline

import ballast
from support import run_program

RANDOM = np.random.default_rng(0)
CLOUDS = list(RANDOM.normal(size=(24, 15, 2)))
LABELS = np.arange(24) % 2
COVARIATES = pd.DataFrame({"age": 30.0 + 40 * LABELS + np.arange(24) % 5, "sex": [*"FMM"] * 8})
BATCHES = np.repeat([*"ABC"], 8)
OPTIONS = {"boxes": 20, "rounds": 10, "columns": 1}


def test_model_predicts_from_covariates_and_requires_them(tmp_path):
    model = ballast.TreesClassifier(**OPTIONS).fit(CLOUDS, LABELS, covariates=COVARIATES)
    assert list(model.regions_["bounds"][0]) == ["age"]
    model.save(tmp_path / "model.h5")
    loaded = ballast.load_model(tmp_path / "model.h5")
    swapped = COVARIATES.assign(age=104 - COVARIATES["age"])
    np.testing.assert_array_equal(loaded.predict(CLOUDS, covariates=swapped), 1 - LABELS)
    with pytest.raises(ValueError, match="lacks the covariate 'age'"):
        loaded.predict(CLOUDS)


def test_saved_pipeline_keeps_covariates(tmp_path):
    pipeline = make_pipeline(ballast.Standardise(), ballast.TreesClassifier(**OPTIONS))
    pipeline.fit(CLOUDS, LABELS, treesclassifier__covariates=COVARIATES)
    ballast.save_model(pipeline, tmp_path / "model.h5")
    np.testing.assert_array_equal(
        ballast.load_model(tmp_path / "model.h5").predict_proba(CLOUDS, COVARIATES),
        pipeline.predict_proba(CLOUDS, covariates=COVARIATES),
    )


def test_cross_validate_equals_the_command_line(tmp_path):
    items = COVARIATES.assign(id=range(24), label=LABELS, site=BATCHES)
    items.loc[3, "age"] = np.nan
    table = items.loc[items.index.repeat(15)]
    table[["x", "y"]] = np.concatenate(CLOUDS)
    table.to_csv(tmp_path / "table.csv", index=False)
    data = ballast.load_dataset(
        tmp_path / "table.csv", type="table", covariates=["age", "sex"], batch="site"
    )
    model = ballast.TreesClassifier(**OPTIONS)
    result = ballast.cross_validate(
        model, data.items, data.labels, covariates=data.covariates, batches=data.batches
    )
    (tmp_path / "config.yaml").write_text(ballast.to_config(model, data))
    run_program("run", tmp_path / "config.yaml", "--out", tmp_path / "out")
    results = ballast.load_results(tmp_path / "out")
    assert result.metrics == pytest.approx(results.summary.set_index("metric")["mean"].to_dict())
    assert list(result.batch_metrics["roc_auc"]) == list(results.batch_scores["roc_auc"])
    assert list(result.predictions["prediction"]) == list(results.predictions["prediction"])


def test_paired_test_enumerates_the_sign_flips():
    diagrams = [np.array([[0, (1 + s / 5) * k]]) for s in range(12) for k in (1, 1.08)]
    result = ballast.permutation_test(
        diagrams, [0, 1] * 12, groups=np.arange(24) // 2, kind="diagram"
    )
    assert result.p_value == 2 / 4096
    assert result.design.startswith("paired")


def test_region_test_names_its_adjustments():
    result = ballast.region_test(
        CLOUDS, LABELS, covariates=COVARIATES[["sex"]], batches=BATCHES, boxes=20, permutations=19
    )
    assert result.design.endswith("adjusted for sex, the batch")
