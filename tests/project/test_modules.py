"""The includes, and the build, keep to the table in docs/architecture.md."""

import re

import pytest
from support.program import ROOT

HEADERS = {
    "xxHash": "xxh", "OpenBLAS": "cblas", "Highway": "hwy/", "HDF5": "hdf5", "iconv": "iconv",
    "zlib": "zlib", "utf8proc": "utf8proc", "MPI": "mpi", "nlohmann-json": "nlohmann/",
    "Program_options": "boost/program_options", "Boost.Math": "boost/math",
    "pybind11": "pybind11/",
}  # fmt: skip
ROWS = re.findall(
    r"^\| (\w+) \|[^|]+\|([^|]*)\|([^|]*)\|$", (ROOT / "docs/architecture.md").read_text(), re.M
)[1:]
USES = {name: re.findall(r"\w+", uses) for name, uses, _ in ROWS}
OWNERS = {HEADERS[each]: name for name, _, own in ROWS for each in re.findall(r"[\w.-]+", own)}


def reach(module):
    return {module}.union(*map(reach, USES[module]))


def test_the_table_lists_every_module_after_those_that_it_uses():
    assert set(USES) == {folder.name for folder in (ROOT / "src").iterdir()}
    order = list(USES)
    assert all(order.index(used) < order.index(name) for name in USES for used in USES[name])


@pytest.mark.parametrize("module", USES)
def test_a_module_includes_only_what_it_may(module):
    files = [*(ROOT / "src" / module).rglob("*pp"), *(ROOT / "include/mlpsweep" / module).glob("*")]
    for file in files:
        for header in re.findall(r'#include ["<](.+?)[">]', file.read_text()):
            assert not header.startswith(".."), file
            if header.startswith("mlpsweep/"):
                assert header.split("/")[1] in reach(module), (file, header)
            for prefix, owner in OWNERS.items():
                assert owner == module or not header.startswith(prefix), (file, header)
