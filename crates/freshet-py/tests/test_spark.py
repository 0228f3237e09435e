"""Two real executor processes, on the loopback address only."""

import os
import sys
import tempfile

import freshet
import freshet.spark
import numpy as np
import pandas as pd
import pyspark
import pytest
from conftest import run_examples
from pyspark.sql import SparkSession


@pytest.fixture(scope="module")
def spark(tmp_path_factory):
    scratch = str(tmp_path_factory.mktemp("spark"))
    os.environ.update(
        SPARK_HOME=os.path.dirname(pyspark.__file__),
        SPARK_LOCAL_IP="127.0.0.1",
        SPARK_LOCAL_HOSTNAME="127.0.0.1",
        SPARK_LOCAL_DIRS=scratch,
        PYSPARK_PYTHON=sys.executable,
    )
    settings = {
        "spark.master": "local-cluster[2,1,1024]",
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.ui.enabled": "false",
        "spark.sql.shuffle.partitions": "2",
        "spark.sql.warehouse.dir": scratch,
        "spark.scheduler.minRegisteredResourcesRatio": "1",
        "spark.scheduler.maxRegisteredResourcesWaitingTime": "120s",
    }
    session = SparkSession.builder.config(map=settings).getOrCreate()
    yield session
    session.stop()


def sensor_rows(keys, length):
    random = np.random.default_rng(5)
    rows = pd.DataFrame({"key": np.repeat(range(keys), length), "n": np.tile(range(length), keys)})
    rows["level"] = random.normal(size=len(rows))
    rows["mode"] = random.choice(["idle", "busy", "off"], len(rows))
    rows["alarm"] = ((rows.level > 0) ^ (rows.key % 2 == 0) ^ (rows["mode"] == "off")).astype(
        "Int64"
    )
    rows.loc[random.random(len(rows)) < 0.02, "alarm"] = None
    return rows


def test_a_hundred_keyed_streams_survive_a_restart(spark, tmp_path):
    rows, model = sensor_rows(100, 150), freshet.Classifier("kue", seed=2, chunk=40, members=3)
    (tmp_path / "in").mkdir()

    def deliver(first, end):
        part = rows[rows.n.between(first, end - 1)].sample(frac=1, random_state=first)
        part.to_parquet(tmp_path / "in" / f"{first}.parquet", index=False)
        schema = "key long, n long, level double, mode string, alarm long"
        stream = spark.readStream.schema(schema).parquet(str(tmp_path / "in"))
        answers = freshet.spark.test_then_train(
            stream, model, key="key", sequence="n", target="alarm"
        )
        query = answers.writeStream.option("checkpointLocation", str(tmp_path / "checkpoint"))
        query.trigger(availableNow=True).start(str(tmp_path / "out")).awaitTermination()

    # The first query stops in the middle of a chunk; the second knows only the checkpoint.
    deliver(0, 65)
    deliver(65, 150)
    found = spark.read.parquet(str(tmp_path / "out")).orderBy("key", "n").collect()

    expected = []
    for key, own in rows.groupby("key"):
        local = model.clone()
        for row in own.itertuples():
            x = {"level": row.level, "mode": row.mode}
            expected.append((key, row.n, local.predict_one(x), False))
            local.learn_one(x, None if pd.isna(row.alarm) else int(row.alarm))
    assert [(row.key, row.n, row.prediction, row.late) for row in found] == expected
    assert spark.sparkContext._jsc.sc().getExecutorMemoryStatus().size() == 3


@pytest.mark.parametrize("learner", ["naive-bayes", "hier-gnb"])
def test_merged_partitions_equal_one_pass(spark, learner):
    rows = sensor_rows(1, 900).dropna().sort_values("mode")
    rows["kind"] = rows["mode"] + "/" + np.where(rows.level > 0, "high", "low")
    frame = spark.createDataFrame(rows[["level", "mode", "kind"]]).coalesce(3)
    merged = freshet.spark.fit(frame, freshet.Classifier(learner), target="kind")
    X = rows[["level", "mode"]]
    whole = freshet.Classifier(learner).fit(X, rows.kind)
    assert merged.rows_seen == len(rows)
    assert merged.predict_proba(X) == pytest.approx(whole.predict_proba(X), abs=1e-4)
    with pytest.raises(ValueError, match="naive-bayes"):
        freshet.spark.fit(frame, freshet.Classifier("kue"), target="kind")


def test_a_grid_gives_the_commands_results(spark, cli, tmp_path):
    (tmp_path / "grid.toml").write_text(
        'learners = ["naive-bayes", "arf"]\nstreams = ["gen:sea", "gen:led"]\nlimit = 2000\n'
    )
    cli("compare grid.toml --out local")
    assert freshet.spark.compare(spark, tmp_path / "grid.toml", tmp_path / "spark") == []
    local, remote = (pd.read_csv(tmp_path / out / "results.csv") for out in ("local", "spark"))
    untimed = [name for name in local.columns if "second" not in name]
    pd.testing.assert_frame_equal(local[untimed], remote[untimed])
    assert sorted(os.listdir(tmp_path / "spark")) == sorted(os.listdir(tmp_path / "local"))


def test_the_manuals_examples_run(spark, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    run_examples("scaling.md")
    right, fault = capsys.readouterr().out.split()
    assert int(right) > 1800
    assert fault == "True"
