"""Kills a sweep at random moments, and checks what is left.

    PYTHONPATH=tests python3 -m bench.kills [KILLS]

Each file takes ten kills, of the coordinator, a worker or the launcher, two of them in a merge. It
is then finished, and compared with an uninterrupted run.
"""

import os
import random
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor

from support.kills import VICTIMS, Aftermath, kill_once
from support.program import Program
from support.running import assert_finishes_as_if_undisturbed

KILLS_PER_FILE = 10
FILES_AT_ONCE = max(4, (os.cpu_count() or 1) // 2)  # Much of a kill's time is the launcher's wait.


def batter(seed: int) -> list[Aftermath]:
    chance = random.Random(seed)
    with tempfile.TemporaryDirectory() as folder:
        program = Program(folder)
        kills = [
            kill_once(program, "k.h5", chance.choice(VICTIMS), chance.uniform(0, 3), i % 5 == 1)
            for i in range(KILLS_PER_FILE)
        ]
        assert_finishes_as_if_undisturbed(program, "k.h5")
    return kills


def main() -> None:
    files = int(sys.argv[1]) // KILLS_PER_FILE if len(sys.argv) > 1 else 20
    with ProcessPoolExecutor(FILES_AT_ONCE) as pool:
        kills = [kill for some in pool.map(batter, range(files)) for kill in some]
    lost = sorted(kill.lost_seconds for kill in kills)
    print(f"{len(kills)} kills; {sum(kill.cut_a_write for kill in kills)} cut a write short.")
    print(f"Every file opened after every kill, and all {files} ended as uninterrupted runs do.")
    print(f"Work lost, at most: median {lost[len(lost) // 2]:.2f} s, worst {lost[-1]:.2f} s.")
    print(f"Over two seconds: {sum(seconds > 2 for seconds in lost)} kills.")


if __name__ == "__main__":
    main()
