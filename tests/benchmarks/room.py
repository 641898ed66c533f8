"""Thirty visitors on one shared app, over loopback, for docs/results.md.

Takes the seconds per lecture, by default 180, and then how many heavy jobs to start in each lecture.

Each speaks the browser's side of Streamlit's protocol. An update runs from sending a new value to the end of the
script, so it leaves out the drawing, which a real visitor's own machine does.
"""

import asyncio
import os
import random
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import connect

sys.path.insert(0, str(Path(__file__).parents[2]))
from tests.browser.conftest import serving

N_VISITORS, PAUSE, MOVES_PER_PAGE = 30, 10, 4
SLIDERS = {
    "gallery": "Scale",
    "section4": "Shape of the tail",
    "structure": "I expect",
    "network": "Measurements",
    "denoising": "Added noise",
}
HEAVY = ("signal", "view=Run+many&runs=200&scheme=Tuned+on+ten+extra+runs&methods=GCP&methods=MRF&methods=GLasso")


async def run(socket, route, query, slider=None, value=None):
    """Run the page once. Returns its sliders and what went wrong."""
    request = BackMsg()
    request.rerun_script.page_name, request.rerun_script.query_string = route, query
    if slider:
        state = request.rerun_script.widget_states.widgets.add(id=slider.id)
        (state.string_array_value if slider.options else state.double_array_value).data.append(value)
    await socket.send(request.SerializeToString())
    sliders, faults, n_charts = [], [], 0
    while (message := ForwardMsg.FromString(await socket.recv())).WhichOneof("type") != "script_finished":
        element = message.delta.new_element
        kind = element.WhichOneof("type")
        if kind == "slider":
            sliders.append(element.slider)
        elif kind == "plotly_chart":
            n_charts += 1
        elif kind == "exception" or (kind == "alert" and element.alert.format == element.alert.ERROR):
            faults.append(f"{route}: {element}")
    return sliders, faults if n_charts else [*faults, f"{route}: no chart"]


async def visitor(url, number, until, times, faults):
    rng, turn = random.Random(number), number
    await asyncio.sleep(PAUSE * number / N_VISITORS)
    async with connect(url, max_size=None, compression=None) as socket:
        while time.monotonic() < until:
            route, turn = list(SLIDERS)[turn % len(SLIDERS)], turn + 1
            slider = value = None
            # A seed of their own keeps two visitors from ever asking for the same picture.
            for _ in range(1 + MOVES_PER_PAGE):
                began = time.monotonic()
                sliders, wrong = await run(socket, route, f"seed={number + 1}", slider, value)
                times.append((route, time.monotonic() - began))
                faults += wrong
                slider = next(each for each in sliders if SLIDERS[route] in each.label)
                steps = round((slider.max - slider.min) / slider.step)
                value = rng.choice(slider.options or [slider.min + slider.step * k for k in range(steps + 1)])
                await asyncio.sleep(max(began + rng.uniform(0.7, 1.3) * PAUSE - time.monotonic(), 0))
                if time.monotonic() > until:
                    return


async def hog(url, seconds):
    async with connect(url, max_size=None) as socket:
        with suppress(TimeoutError):
            await asyncio.wait_for(run(socket, *HEAVY), seconds)


async def lecture(url, server, seconds, heavy):
    times, faults, memory, began, work = [], [], [], time.monotonic(), sum(server.cpu_times()[:2])
    stolen = getattr(psutil.cpu_times(), "steal", 0)
    people = [visitor(url, number, began + seconds, times, faults) for number in range(N_VISITORS)]
    everyone = asyncio.gather(*people, *[hog(url, seconds) for _ in range(heavy)])
    while not everyone.done():
        memory.append(server.memory_info().rss / 2**20)
        await asyncio.sleep(0.5)
    await everyone
    waits, busy = np.array([each for _, each in times]), sum(server.cpu_times()[:2]) - work
    # A virtual machine loses time to its neighbours, which a nearly full room feels at once.
    stolen, elapsed = getattr(psutil.cpu_times(), "steal", 0) - stolen, time.monotonic() - began
    print(
        f"{heavy} heavy jobs: {len(waits)} updates, {len(faults)} errors, {np.mean(waits <= 3):.1%} within 3 s, median "
        f"{np.median(waits):.2f} s, 95th percentile {np.percentile(waits, 95):.2f} s; "
        f"{busy / elapsed:.2f} cores, {stolen / elapsed:.2f} lost to the host; peak {max(memory):.0f} MB",
        {route: round(float(np.median([t for at, t in times if at == route])), 2) for route in SLIDERS},
        *faults[:3],
    )
    await asyncio.sleep(40)
    print(f"40 s after everyone has left: {server.memory_info().rss / 2**20:.0f} MB, {server.num_threads()} threads")


async def main(address, seconds):
    url = f"{address.replace('http', 'ws')}/_stcore/stream"
    [server] = [each for each in psutil.Process(os.getpid()).children() if "--share" in each.cmdline()]
    for route in SLIDERS:
        async with connect(url, max_size=None) as socket:
            await run(socket, route, "")
    for heavy in map(int, sys.argv[2:] or (0, 1, 3)):
        await lecture(url, server, seconds, heavy)


if __name__ == "__main__":
    command = [sys.executable, "-m", "sparsecore", "--share", "--port"]
    with tempfile.TemporaryDirectory() as folder, serving(command, folder) as address:
        asyncio.run(main(address, float(sys.argv[1]) if len(sys.argv) > 1 else 180))
