"""A rewrite keeps what the user gave a file: their own data, its mode and its group."""

import os
import stat
import struct

import h5py
import numpy as np
import pytest
import xarray
from support.program import IRIS

JOB = f"run --data {IRIS} --hidden 2 --epochs 5"
TUNE = f"tune {IRIS} --epochs 5"


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def group_to_give():
    others = [4321] if os.geteuid() == 0 else set(os.getgroups()) - {os.getegid()}
    return min(others) if others else pytest.skip("this user has only one group")


def test_groups_datasets_attributes_and_links_survive_wherever_they_are(mlpsweep):
    path = mlpsweep.folder / "out.h5"
    mlpsweep(f"{JOB} --seeds 2 --trace full -o out.h5")
    table = np.array([(1, 2.5), (3, 4.5)], dtype=[("a", "i4"), ("b", "f8")])
    notes = xarray.Dataset({"score": ("day", [0.5, 0.7])})
    notes.to_netcdf(mlpsweep.folder / "notes.nc", engine="h5netcdf")
    with h5py.File(path, "r+") as file:
        details = f"details/{file['runs/id'][0]}"
        places = ["/", "runs", "runs/test_error", "configs", "summary/row", f"{details}/final/w0"]
        for place in places:
            file[place].attrs.update({"note": f"é {place}", "words": ["a", "bc"], "table": table})
            file[place].attrs["nothing"] = h5py.Empty("f4")
        for group in ["runs", "configs", details, "mine/deep"]:
            file.create_dataset(f"{group}/extra", data=np.arange(7), compression="gzip")
        file["mine/day"] = [10, 20]
        file["mine/day"].make_scale("day")
        file["mine/score"] = [0.5, 0.7]
        file["mine/score"].dims[0].attach_scale(file["mine/day"])
        file["mine/best"] = np.array([file["runs/seed"].ref, h5py.Reference()], h5py.ref_dtype)
        file.attrs["region"] = file["mine/deep/extra"].regionref[2:4]
        file["shortcut"] = h5py.SoftLink("/runs/seed")
        file["configs/nowhere"] = h5py.SoftLink("/absent")
        file["elsewhere"] = h5py.ExternalLink("notes.nc", "/score")

    # The second rewrite starts from a file that mlpsweep itself wrote.
    mlpsweep(f"{JOB} --seeds 3 -o out.h5")
    mlpsweep(f"{JOB} --seeds 4 -o more.h5")
    mlpsweep("merge more.h5 -o out.h5")
    with h5py.File(path) as file:
        for place in places:
            assert file[place].attrs["note"] == f"é {place}"
            assert list(file[place].attrs["words"]) == ["a", "bc"]
            assert list(file[place].attrs["table"]) == list(table)
            assert file[place].attrs["nothing"] == h5py.Empty("f4")
        for group in ["runs", "configs", details, "mine/deep"]:
            assert list(file[f"{group}/extra"]) == list(range(7))
        assert file["mine/score"].dims[0][0].name == "/mine/day"
        assert list(file[file["mine/best"][0]]) == list(file["shortcut"]) == [0, 1, 2, 3]
        assert not file["mine/best"][1]
        assert list(file[file.attrs["region"]][file.attrs["region"]]) == [2, 3]
        assert file["configs"].get("nowhere", getlink=True).path == "/absent"
        assert list(file["elsewhere"]) == [0.5, 0.7]


def test_a_new_model_replaces_the_old_one_but_not_the_notes_beside_it(mlpsweep):
    def contents(name):
        names = []
        with h5py.File(mlpsweep.folder / name) as file:
            file["model"].visit(names.append)
        return set(names)

    mlpsweep(f"{TUNE} --hidden 3 --layers 2 -o out.h5")
    with h5py.File(mlpsweep.folder / "out.h5", "r+") as file:
        file["model/approved"] = "yes"
        file["model"].attrs["by"] = "me"
    before, predictions = contents("out.h5"), mlpsweep(f"predict out.h5 {IRIS}").stdout
    mlpsweep(f"{JOB} -o out.h5")
    assert contents("out.h5") == before
    assert mlpsweep(f"predict out.h5 {IRIS}").stdout == predictions
    with xarray.open_dataset(mlpsweep.folder / "out.h5", group="selection", engine="h5netcdf") as f:
        assert dict(f.sizes) == {"row": 1}

    mlpsweep(f"{TUNE} --hidden 4 --layers 1 -o new.h5")
    assert "now has that of new.h5" in mlpsweep("merge new.h5 -o out.h5").stderr
    assert contents("out.h5") == contents("new.h5") | {"approved"}
    assert mlpsweep(f"predict out.h5 {IRIS}").stdout == mlpsweep(f"predict new.h5 {IRIS}").stdout
    with h5py.File(mlpsweep.folder / "out.h5") as file:
        assert file["model"].attrs["by"] == "me"


def test_the_mode_and_the_group_stay(mlpsweep):
    path = mlpsweep.folder / "out.h5"
    mlpsweep(f"{JOB} --seeds 1 -o out.h5", umask=0o002)
    assert mode(path) == 0o664
    os.chown(path, -1, group_to_give())
    path.chmod(0o640)
    mlpsweep(f"{JOB} --seeds 2 -o out.h5")
    assert (mode(path), path.stat().st_gid) == (0o640, group_to_give())


def test_an_access_control_list_stays(mlpsweep):
    # Linux's form of `user::rw-, user:4321:r--, group::---, mask::r--, other::---`.
    entries = [(1, 6, -1), (2, 4, 4321), (4, 0, -1), (16, 4, -1), (32, 0, -1)]
    rights = struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in entries)
    mlpsweep(f"{JOB} --seeds 1 -o out.h5")
    try:
        os.setxattr(mlpsweep.folder / "out.h5", "system.posix_acl_access", rights)
    except OSError:
        pytest.skip("this file system has no access control lists")
    mlpsweep(f"{JOB} --seeds 2 -o out.h5")
    assert os.getxattr(mlpsweep.folder / "out.h5", "system.posix_acl_access") == rights


@pytest.mark.parametrize(("private", "expected"), [(0o600, 0o600), (0o640, 0o640), (0o444, 0o644)])
def test_what_is_made_from_a_private_file_is_private(mlpsweep, private, expected):
    mlpsweep(f"{JOB} --seeds 1 -o in.h5")
    mlpsweep(f"{JOB} --seeds 2 -o old.h5", umask=0o022)
    (mlpsweep.folder / "in.h5").chmod(private)
    identity = mlpsweep.table("in.h5", "runs").id.item()
    for name, line in {
        "merged.h5": "merge in.h5",
        "old.h5": "merge in.h5",
        "replayed.h5": f"replay in.h5 --id {identity}",
        "again.h5": "run --from in.h5",
    }.items():
        mlpsweep(f"{line} -o {name}", umask=0o022)
        assert mode(mlpsweep.folder / name) == expected, line


def test_a_link_is_written_through_even_before_its_file_exists(mlpsweep):
    (mlpsweep.folder / "scratch").mkdir()
    (mlpsweep.folder / "link.h5").symlink_to("scratch/out.h5")
    for seeds in (1, 2):
        mlpsweep(f"{JOB} --seeds {seeds} -o link.h5")
        assert len(mlpsweep.table("scratch/out.h5", "runs")) == seeds
        assert (mlpsweep.folder / "link.h5").is_symlink()
