"""What a finished results file holds, as other programs see it."""

import io

import h5py
import numpy as np
import pandas as pd
import pytest
import xarray
from support.program import IRIS


def test_every_group_opens_in_xarray_and_every_dataset_is_described(mlpsweep):
    mlpsweep(f"run --data {IRIS} --hidden 3 --layers 0..2 --seeds 1 --trace full -o out.h5")
    path = mlpsweep.folder / "out.h5"
    groups = {}
    with h5py.File(path) as file:

        def visit(name, item):
            if isinstance(item, h5py.Dataset):
                assert item.attrs["description"], name
                groups.setdefault(item.parent.name, {})[name.split("/")[-1]] = item.shape

        file.visititems(visit)
    assert {"/datasets", "/configs", "/runs", "/traces", "/summary", "/launches"} < set(groups)
    assert sum(group.endswith("/final") for group in groups) == 3
    for group, shapes in groups.items():
        with xarray.open_dataset(path, group=group, engine="h5netcdf") as opened:
            assert {name: opened.load()[name].shape for name in shapes} == shapes


@pytest.mark.parametrize(
    "job",
    [
        f"--data {IRIS} --trainer sgd,lm --hidden 2,6 --splits 3",
        "--data random:200x5 --hidden 10,40 --rate 0.01,1,30 --epochs 300",
    ],
    ids=["table", "random"],
)
def test_the_summary_agrees_with_pandas(mlpsweep, job):
    mlpsweep(f"run {job} -o out.h5")
    runs, configs = mlpsweep.table("out.h5", "runs"), mlpsweep.table("out.h5", "configs")
    summary = mlpsweep.table("out.h5", "summary")
    missed = (configs.tolerance[runs.config].to_numpy() > 0) & (runs.stop != "converged")
    runs["epochs"] = runs.epochs.where(~missed, configs.epochs[runs.config].to_numpy())
    by_config = runs.groupby("config")
    ranking = ["rank", "contest", "ranked_by", "guessing", "effective_weights_mean"]
    own = summary.columns.drop(["row", "cause", *ranking])
    for name in own:
        if name.endswith(("_mean", "_sd")):
            column, kind = name.rsplit("_", 1)
            expected = by_config[column].agg({"mean": "mean", "sd": "std"}[kind])
        else:
            expected = ((runs.stop == name) | (name == "runs")).groupby(runs.config).sum()
        np.testing.assert_allclose(summary[name], expected, rtol=1e-9, atol=1e-15, err_msg=name)

    text = mlpsweep("summary out.h5 --csv").stdout
    printed = pd.read_csv(io.StringIO(text), float_precision="round_trip")
    for name in own:
        np.testing.assert_array_equal(printed[name], summary[name], name)
    assert list(printed.hidden) == list(configs.hidden)


def test_each_launch_is_recorded(mlpsweep):
    text = f"# Two widths.\ndata = {IRIS}\nhidden = 2, 3\n"
    (mlpsweep.folder / "job.ini").write_text(text)
    mlpsweep("run job.ini --seeds 1 --threads 3 -o out.h5")
    mlpsweep("run job.ini --seeds 4 -o out.h5", ranks=2)
    launches = mlpsweep.table("out.h5", "launches")
    assert list(launches.job) == [text, text]
    runs = mlpsweep.table("out.h5", "runs")
    for _, launch in launches.iterrows():
        assert launch.command.endswith("-o out.h5")
        assert (runs.launch == launch.row).sum() == launch.units_run
    counts = launches[["ranks", "workers", "units_planned", "units_run"]]
    assert sorted(counts.to_numpy().tolist()) == [[1, 3, 2, 2], [2, 2, 8, 6]]
