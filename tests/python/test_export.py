"""Exported models, run by onnxruntime and by a C compiler, agree with `mlpsweep predict`."""

import ctypes
import importlib.util
import io
import json
import shutil
import subprocess
import sys
from itertools import count, takewhile

import numpy as np
import onnx
import pandas as pd
import pytest
from mlpsweep.cli import export_main
from support.program import BUILD, ROOT

RELEASED = ROOT / "tests/store/released"
AWKWARD = {"size": 'a "b" */ ??/ \\', "count": "probabilities", "colour": "Add_3 größe"}
QUICK = "--effort quick --ignore mass,price"
TINY = "--target mass,price --ignore kind --hidden 5 --epochs 5 --seeds 1"
TRAINED = {
    "an embedded ensemble": "run --data t.csv --ignore mass,price --hidden 6-3 --epochs 5 "
    "--seeds 1 --scale robust --mark-gaps true --embedding periodic --gate 0.02 --trainer adamw",
    "whatever tune finds": f"tune t.csv {QUICK}",
    "logistic": f"run --data t.csv {TINY} --activation logistic --scale minmax --output tanh",
    "symmetric": f"run --data t.csv {TINY} --activation symmetric --scale clipped --clamp true",
    "tanh": f"run --data t.csv {TINY} --activation tanh --keep-columns 2",
    "linear": f"run --data t.csv {TINY} --layers 0",
}


@pytest.fixture(params=[*TRAINED, "released"])
def expected(request, mlpsweep, table, tmp_path):
    """Leaves m.h5 and new.csv in the folder, and gives what `predict` prints for them."""
    if request.param == "released":
        shutil.copy(RELEASED / "format-1-model.h5", tmp_path / "m.h5")
        rows = ["mass,colour,share,visits,smokes", "0.1,red,8%,5more,x", ",pink,70%,2,", "9,,,1,"]
        (tmp_path / "new.csv").write_text("\n".join(rows))
    else:
        table = table.replace({"colour": {"red": '*/ "\\n%s é'}}).rename(columns=AWKWARD)
        table.to_csv(tmp_path / "t.csv", index=False)
        command = TRAINED[request.param]
        mlpsweep(f"{command} -o {'a' if command.startswith('run') else 'm'}.h5")
        if command.startswith("run"):
            mlpsweep("fit a.h5 -o m.h5")
        table = table.astype(object)
        table.iloc[1:4, :3] = [[1e4, -50, "mauve"], [-1.0, np.nan, "green"], [0.0, 1000, None]]
        table.to_csv(tmp_path / "new.csv", index=False)
    return pd.read_csv(io.StringIO(mlpsweep("predict m.h5 new.csv").stdout))


def new_cells(folder):
    return pd.read_csv(folder / "new.csv", dtype=str, keep_default_na=False)


def number(cell):
    if cell.endswith("%"):
        return float(cell[:-1]) / 100
    return float({"": "nan", "True": 1, "False": 0}.get(cell, cell))


def test_c(expected, tmp_path):
    assert export_main([str(tmp_path / "m.h5"), "-o", str(tmp_path / "my-net.c")]) == 0
    strict = "-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror", "-fno-stack-protector"
    subprocess.run(["cc", *strict, "-fPIC", "-c", "my-net.c"], cwd=tmp_path, check=True)
    symbols = subprocess.check_output(["nm", "-u", "my-net.o"], cwd=tmp_path, text=True).split()
    assert set(symbols) <= {"U", "exp", "sin", "tanh", "_GLOBAL_OFFSET_TABLE_"}
    subprocess.run(["cc", "-shared", "my-net.o", "-lm", "-o", "net.so"], cwd=tmp_path, check=True)

    net = ctypes.CDLL(tmp_path / "net.so")
    net.my_net_label.restype = ctypes.c_double
    listed = (ctypes.c_char_p * 100).in_dll(net, "my_net_columns")
    names = [name.decode() for name in takewhile(bool, (listed[i] for i in count()))]
    cells = new_cells(tmp_path)[names]
    is_label = [
        max(net.my_net_label(i, cell.encode()) for cell in cells[name]) >= 0
        for i, name in enumerate(names)
    ]
    wanted = expected.select_dtypes(float).to_numpy()
    for row, values in zip(cells.to_numpy(), wanted, strict=True):
        given = [
            net.my_net_label(i, cell.encode()) if cell and is_label[i] else number(cell)
            for i, cell in enumerate(row)
        ]
        found = (ctypes.c_double * len(values))()
        net.my_net_predict((ctypes.c_double * len(given))(*given), found)
        np.testing.assert_allclose(found, values, rtol=1e-9, atol=1e-12)


def test_onnx(expected, tmp_path):
    python = (
        sys.executable
        if importlib.util.find_spec("onnxruntime")
        else ROOT / "build/onnxruntime/bin/python"
    )
    if not shutil.which(python):
        pytest.skip("no onnxruntime; `setup.sh test` takes it from conda-forge")
    assert export_main([str(tmp_path / "m.h5"), "-o", str(tmp_path / "net.onnx")]) == 0
    graph = onnx.load(str(tmp_path / "net.onnx"))
    onnx.checker.check_model(graph, full_check=True)
    cells, feed = new_cells(tmp_path), {}
    for each in graph.graph.input:
        is_text = each.type.tensor_type.elem_type == onnx.TensorProto.STRING
        feed[each.name] = [cell if is_text else number(cell) for cell in cells[each.name]]
    command = [python, ROOT / "tests/support/run_onnx.py", tmp_path / "net.onnx"]
    values, *labels = json.loads(
        subprocess.check_output(command, input=json.dumps(feed), text=True)
    )
    np.testing.assert_allclose(values, expected.select_dtypes(float), rtol=1e-6, atol=1e-6)
    if labels:
        assert np.ravel(labels).tolist() == list(expected["prediction"])


def test_the_command_keeps_a_private_model_private_and_names_its_faults(mlpsweep, tmp_path):
    def export(*arguments):
        command = [BUILD / "mlpsweep-export", *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    shutil.copy(RELEASED / "format-1-model.h5", tmp_path / "m.h5")
    (tmp_path / "m.h5").chmod(0o600)
    assert export("m.h5", "-o", "net.c").returncode == 0
    assert (tmp_path / "net.c").stat().st_mode & 0o777 == 0o600
    mlpsweep("run --data random:3x2 --hidden 2 --seeds 1 -o a.h5")
    for model, output, words in [
        ("m.h5", "m.h5", "must end in"),
        ("a.h5", "a.c", "holds no model"),
    ]:
        done = export(model, "-o", output)
        assert done.returncode == 2 and words in done.stderr
