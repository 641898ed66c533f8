"""A fixed piece of work, timed beside each wait, since a virtual machine's speed can double from minute to minute."""

import time


def yardstick():
    began = time.perf_counter()
    sum(each * each for each in range(5_000_000))
    return f"yardstick {time.perf_counter() - began:.2f} s"
