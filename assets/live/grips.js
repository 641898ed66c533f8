// Rings on a chart that move one or two sliders. A mouse can also press anywhere in a ring's panel.

class Grips {
    constructor(chart) {
        this.chart = chart;
        this.rings = [];
        const hint = chart.description.grip.uprights.length ? "Drag a ring up or down" : "Drag the ring";
        chart.root.firstChild.append(element("span", { className: "live-hint", textContent: hint }));
        chart.sheet.addEventListener("pointerdown", event => this.press(event), true);
        chart.sheet.addEventListener("pointermove", event => this.held && this.follow(event));
        chart.sheet.addEventListener("lostpointercapture", () => this.release());
    }

    // A page may hand the ring to another slider, or to none.
    offer(grip) {
        if (JSON.stringify(grip) === this.offered) return;
        this.offered = JSON.stringify(grip);
        this.rings.forEach(each => each.root.remove());
        const { x, y, panels = [], uprights = [] } = grip ?? {};
        const places = uprights.length ? uprights.map(([across, key]) => ({ panel: 0, keys: [null, key], across })) : panels.map(panel => ({ panel, keys: [x, y] }));
        this.rings = places.map(each => ({ ...each, root: element("div", { className: "live-grip", title: "Drag this ring" }) }));
        this.chart.sheet.append(...this.rings.map(each => each.root));
    }

    // For each direction in which the ring moves: its slider, its axis, and 0 for across or 1 for up.
    directions({ panel, keys }) {
        const all = axesOf(this.chart.plot, panel).map((axis, index) => [sliders.get(keys[index]), axis, index]);
        return all.filter(([slider, axis]) => slider?.root.isConnected && axis);
    }

    place() {
        this.offer(this.chart.description.grip);
        for (const ring of this.rings) {
            const directions = this.directions(ring);
            ring.root.hidden = !directions.length;
            if (ring.root.hidden) continue;
            const [across, up] = axesOf(this.chart.plot, ring.panel);
            ring.at = [across._offset + across.l2p(ring.across ?? 0), up._offset + up._length * (1 - this.chart.description.grip.height)];
            for (const [slider, axis, index] of directions) ring.at[index] = axis._offset + axis.d2p(slider.value);
            ring.root.style.translate = `${ring.at[0]}px ${ring.at[1]}px`;
        }
    }

    pixels(event) {
        const { left, top } = this.chart.plot.getBoundingClientRect();
        return [event.clientX - left, event.clientY - top];
    }

    press(event) {
        const at = this.pixels(event);
        const isInside = (axis, index) => axis && at[index] >= axis._offset && at[index] <= axis._offset + axis._length;
        const isPressed = ({ root, panel }) =>
            !root.hidden && (event.target === root || (event.pointerType === "mouse" && axesOf(this.chart.plot, panel).every(isInside)));
        const [ring] = this.rings.filter(isPressed).sort((one, other) => Math.abs(one.at[0] - at[0]) - Math.abs(other.at[0] - at[0]));
        if (!ring || event.button || event.target.closest(".modebar")) return;
        event.preventDefault();
        this.held = this.directions(ring);
        this.chart.sheet.setPointerCapture(event.pointerId);
        this.follow(event);
    }

    follow(event) {
        const at = this.pixels(event);
        this.held.forEach(([slider, axis, index]) => slider.move(slider.valueAt(slider.placeOf(axis.p2d(at[index] - axis._offset)))));
    }

    release() {
        this.held?.forEach(([slider]) => slider.release());
        this.held = null;
    }
}
