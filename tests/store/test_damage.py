"""Files that are not what they should be, and disks that fill up."""

import random
import resource
import shlex
import subprocess

import h5py
import pytest
from support.running import STEADY, assert_same_outcomes, saved_units

SMALL = f"{STEADY} --seeds 2"
COMMANDS = [
    f"{SMALL} -o bad.h5",
    f"{SMALL} --skip bad.h5 -o new.h5",
    f"{SMALL.replace('run', 'plan', 1)} -o bad.h5",
    "summary bad.h5",
    "merge good.h5 bad.h5 -o new.h5",
    "merge good.h5 -o bad.h5",
    "replay bad.h5 --id 1 -o new.h5",
]


def flipped(content, place, bit=0):
    return content[:place] + bytes([content[place] ^ 1 << bit]) + content[place + 1 :]


def make_foreign(path):
    with h5py.File(path, "w") as file:
        file["runs"] = [1, 2, 3]


def edit(change):
    def apply(path):
        with h5py.File(path, "r+") as file:
            change(file)

    return apply


def rewrite(change):
    return lambda path: path.write_bytes(change(path.read_bytes()))


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (rewrite(lambda content: content[: len(content) // 2]), "damaged or cut short"),
        (rewrite(lambda content: content[:-1]), "damaged or cut short"),
        (rewrite(lambda content: content[:-64] + bytes(64)), "damaged or cut short"),
        (rewrite(lambda content: flipped(content, len(content) // 2)), "checksum is wrong"),
        (rewrite(lambda _: b""), "not an mlpsweep results file"),
        (rewrite(lambda _: b"a,b\n1,2\n"), "not an mlpsweep results file"),
        (make_foreign, "an HDF5 file, but not an mlpsweep results file"),
        (edit(lambda file: file.attrs.modify("format_version", 99)), "use a newer one"),
        (edit(lambda file: file.copy("configs/decay", "configs/unheard")), "a setting, unheard"),
    ],
    ids=["half", "byte", "zeros", "flip", "empty", "text", "foreign", "format", "setting"],
)
def test_every_command_refuses_a_bad_file_by_name_and_leaves_it_alone(mlpsweep, spoil, words):
    mlpsweep(f"{SMALL} -o good.h5")
    bad = mlpsweep.folder / "bad.h5"
    bad.write_bytes((mlpsweep.folder / "good.h5").read_bytes())
    spoil(bad)
    content = bad.read_bytes()
    for command in COMMANDS:
        (message,) = mlpsweep(command, status=2).stderr.splitlines()
        assert message.startswith("bad.h5: ")
        assert words in message
    assert bad.read_bytes() == content
    assert sorted(path.name for path in mlpsweep.folder.iterdir()) == ["bad.h5", "good.h5"]


def test_a_flipped_bit_is_noticed_wherever_it_is(mlpsweep):
    mlpsweep(f"{SMALL} -o good.h5")
    content = (mlpsweep.folder / "good.h5").read_bytes()
    chance = random.Random(0)
    for place in [0, len(content) - 20, len(content) - 1, *chance.sample(range(len(content)), 40)]:
        (mlpsweep.folder / "bad.h5").write_bytes(flipped(content, place, chance.randrange(8)))
        assert "damaged" in mlpsweep("summary bad.h5", status=2).stderr


def test_a_file_that_was_edited_on_purpose_is_still_read(mlpsweep):
    mlpsweep(f"{SMALL} -o out.h5")
    edit(lambda file: file.attrs.create("note", "for the appendix"))(mlpsweep.folder / "out.h5")
    edit(lambda file: file.pop("configs/decay"))(mlpsweep.folder / "out.h5")
    assert "Ran 2 units" in mlpsweep(f"{STEADY} --seeds 3 -o out.h5").stderr


def test_a_file_size_limit_is_a_clear_error_that_loses_nothing_saved(mlpsweep):
    mlpsweep(f"{STEADY} --seeds 20 -o out.h5")
    path = mlpsweep.folder / "out.h5"
    content = path.read_bytes()

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (len(content), len(content)))

    # The new part fits, and the merged file does not.
    done = mlpsweep(f"{STEADY} --seeds 25 -o out.h5", status=1, preexec_fn=limit)
    assert "File too large. What was saved is safe" in done.stderr
    assert path.read_bytes() == content
    assert saved_units(mlpsweep, "out.h5") == 50
    assert "Ran 0 units" in mlpsweep(f"{STEADY} --seeds 25 -o out.h5").stderr
    mlpsweep(f"{STEADY} --seeds 25 -o whole.h5")
    assert_same_outcomes(mlpsweep, "out.h5", "whole.h5")


def on_small_disk(mlpsweep, *lines, ranks=0):
    """Runs commands with disk/ on a file system of 1 MB, which is copied to kept/ afterwards."""
    (mlpsweep.folder / "disk").mkdir()
    private = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
    mount = "mount -t tmpfs -o size=1m tmpfs disk"
    options = {"cwd": mlpsweep.folder, "env": mlpsweep.environment, "capture_output": True}
    if subprocess.run([*private, mount], **options).returncode != 0:
        pytest.skip("this machine does not allow a private mount")
    commands = "; ".join(shlex.join(mlpsweep.command(line, ranks)) for line in lines)
    script = f"{mount}; {commands}; status=$?; cp -r disk kept; exit $status"
    return subprocess.run([*private, script], text=True, timeout=300, **options)


def test_a_job_that_cannot_fit_on_the_disk_is_refused_at_once(mlpsweep):
    done = on_small_disk(mlpsweep, f"{STEADY} --seeds 1000 -o disk/out.h5")
    assert done.returncode == 2
    assert "of free space" in done.stderr
    assert not list((mlpsweep.folder / "kept").iterdir())


def test_a_full_disk_is_a_clear_error_that_loses_nothing_saved(mlpsweep):
    # These runs might stop early, so the check of the free space can only warn.
    job = STEADY.replace("--tolerance 0", "--tolerance 1e-300")
    lines = [f"{job} --seeds {seeds} -o disk/out.h5" for seeds in (2, 150)]
    done = on_small_disk(mlpsweep, *lines, ranks=2)
    assert done.returncode == 1
    assert "Long runs could need" in done.stderr
    assert done.stderr.count("No space left on device. What was saved is safe") == 1
    saved = saved_units(mlpsweep, "kept/out.h5")
    assert saved >= 4
    assert f"Ran {300 - saved} units" in mlpsweep(f"{job} --seeds 150 -o kept/out.h5").stderr
