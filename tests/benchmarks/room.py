"""A room of visitors on one shared app, over loopback, for docs/results.md.

Takes the seconds per lecture, by default 250, which is enough for all five pages, and then each lecture as
visitors+heavy jobs, such as 30+1. They all follow the same pages. With a star, as in 30+0*, each has a seed of their
own, so no two ask for the same picture.

Each visitor speaks the browser's side of the protocols. They drag a slider for a second, asking for drafts at its
round stops, and let go. An update runs from then to the end of the script, so it leaves out the drawing, which a
visitor's own machine does.
"""

import asyncio
import json
import math
import os
import random
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlencode, urlsplit

import numpy as np
import psutil
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import connect

sys.path.insert(0, str(Path(__file__).parents[2]))
from tests.browser.conftest import serving

PAUSE, MOVES_PER_PAGE, DRAG = 10, 4, 1.0
# For each route, the slider's label, and the chart in sight.
SLIDERS = {
    "section4": ("Shape of the tail", "panels:profiles"),
    "gallery": ("Scale", "belief:card"),
    "structure": ("Variables expected on", "draws:draws"),
    "network": ("Measurements", "recovery:graph_picture"),
    "denoising": ("Added noise", "comparison:pictures"),
}
HEAVY = ("signal", "view=Run+many&runs=200&scheme=Tuned+on+ten+extra+runs&methods=GCP&methods=MRF&methods=GLasso")


async def run(socket, route, query):
    """Run the page once. Returns its sliders and what went wrong."""
    request = BackMsg()
    request.rerun_script.page_name, request.rerun_script.query_string = route, query
    await socket.send(request.SerializeToString())
    sliders, faults, n_charts = [], [], 0
    while (message := ForwardMsg.FromString(await socket.recv())).WhichOneof("type") != "script_finished":
        element = message.delta.new_element
        kind = element.bidi_component.component_name or element.WhichOneof("type")
        if kind == "slider":
            sliders.append(json.loads(element.bidi_component.json))
        elif kind == "chart":
            n_charts += 1
        elif kind == "exception" or (kind == "alert" and element.alert.format == element.alert.ERROR):
            faults.append(f"{route}: {element}")
    return sliders, faults if n_charts else [*faults, f"{route}: no chart"]


def stop(slider, share):
    """The value at this share of a slider's length, as assets/live/slider.js rounds it."""
    low, high, knee = slider["low"], slider["high"], slider["knee"]
    exact = low + share * (high - low) if knee is None else (low + knee) ** (1 - share) * (high + knee) ** share - knee
    step = (high - low if knee is None else math.log((high + knee) / (low + knee)) * (exact + knee)) / 24
    power = 10 ** math.floor(math.log10(step) + 1e-9)
    unit = max(*(each * power for each in (1, 2, 5) if each * power <= 1.001 * step), slider["is_whole"])
    return f"{min(max(round(exact / unit) * unit, low), high):.8g}"


async def drag(url, route, link, start, end, statuses):
    """As assets/live/drag.js does: one request at a time, and a pause after a refusal. Nothing is kept here."""
    began, address = time.monotonic(), urlsplit(url)
    while (done := (time.monotonic() - began) / DRAG) < 1:
        reader, writer = await asyncio.open_connection(address.hostname, address.port)
        query = urlencode({"route": route, "link": link(start + done * (end - start)), "chart": SLIDERS[route][1]})
        writer.write(f"GET /live/frame?{query} HTTP/1.0\r\nHost: {address.netloc}\r\n\r\n".encode())
        statuses.append(int((await reader.read()).split(maxsplit=2)[1]))
        writer.close()
        await asyncio.sleep({200: 0.03, 503: 0.15 * (1 + random.random())}.get(statuses[-1], DRAG))


async def visitor(url, number, n_visitors, until, differs, times, faults, statuses):
    rng, turn, slider, place = random.Random(number), number * differs, None, 0.5

    def link(share):
        moved = f"&{slider['key']}={stop(slider, share)}" if slider else ""
        return f"seed={number * differs + 1}{moved}"

    await asyncio.sleep(PAUSE * number / n_visitors)
    async with connect(url, max_size=None, compression=None) as socket:
        while time.monotonic() < until:
            route, turn, slider = list(SLIDERS)[turn % len(SLIDERS)], turn + 1, None
            for _ in range(1 + MOVES_PER_PAGE):
                next_move = time.monotonic() + rng.uniform(0.7, 1.3) * PAUSE
                if slider:
                    await drag(url, route, link, place, place := rng.random(), statuses)
                began = time.monotonic()
                sliders, wrong = await run(socket, route, link(place))
                times.append((route, time.monotonic() - began))
                faults += wrong
                slider = next(each for each in sliders if SLIDERS[route][0] in each["label"])
                await asyncio.sleep(max(min(next_move, until) - time.monotonic(), 0))
                if time.monotonic() > until:
                    return


async def hog(url, seconds):
    async with connect(url, max_size=None) as socket:
        with suppress(TimeoutError):
            await asyncio.wait_for(run(socket, *HEAVY), seconds)


def megabytes(server):
    return sum(each.memory_info().rss for each in [server, *server.children()]) / 2**20


def seconds_used(server):
    return sum(sum(each.cpu_times()[:2]) for each in [server, *server.children()])


async def lecture(url, server, seconds, n_visitors, heavy, differs):
    times, faults, memory, began, work = [], [], [], time.monotonic(), seconds_used(server)
    stolen = getattr(psutil.cpu_times(), "steal", 0)
    statuses = []
    people = [
        visitor(url, each, n_visitors, began + seconds, differs, times, faults, statuses) for each in range(n_visitors)
    ]
    everyone = asyncio.gather(*people, *[hog(url, seconds) for _ in range(heavy)])
    while not everyone.done():
        memory.append(megabytes(server))
        await asyncio.sleep(0.5)
    await everyone
    waits, busy = np.array([each for _, each in times]), seconds_used(server) - work
    # A virtual machine loses time to its neighbours, which a nearly full room feels at once.
    stolen, elapsed = getattr(psutil.cpu_times(), "steal", 0) - stolen, time.monotonic() - began
    print(
        f"{n_visitors} visitors{' who differ' * differs} and {heavy} heavy jobs: {statuses.count(200)} of "
        f"{len(statuses)} drafts drawn, {len(waits)} updates, {len(faults)} errors, {np.mean(waits <= 2):.1%} within "
        f"2 s, median {np.median(waits):.2f} s, 95th percentile {np.percentile(waits, 95):.2f} s; "
        f"{busy / elapsed:.2f} cores, {stolen / elapsed:.2f} lost to the host; peak {max(memory):.0f} MB;",
        {route: round(float(np.median([t for at, t in times if at == route])), 2) for route in dict(times)},
        *faults[:3],
    )


async def main(address, seconds):
    url = f"{address.replace('http', 'ws')}/_stcore/stream"
    [server] = [each for each in psutil.Process(os.getpid()).children() if "--share" in each.cmdline()]
    await asyncio.sleep(15)  # for the workers to start
    for route in SLIDERS:
        async with connect(url, max_size=None) as socket:
            await run(socket, route, "")
    for each in sys.argv[2:] or ("100+0", "30+0*", "60+0*", "30+1"):
        await lecture(url, server, seconds, *map(int, each.rstrip("*").split("+")), each.endswith("*"))
    await asyncio.sleep(10)
    print(f"10 s after everyone has left: {megabytes(server):.0f} MB, {server.num_threads()} threads")


if __name__ == "__main__":
    command = [sys.executable, "-m", "sparsecore", "--share", "--port"]
    with tempfile.TemporaryDirectory() as folder, serving(command, folder) as address:
        asyncio.run(main(address, float(sys.argv[1]) if len(sys.argv) > 1 else 250))
