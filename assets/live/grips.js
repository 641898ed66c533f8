// Rings on a chart that move one or two sliders. A mouse can also press anywhere in a ring's panel.

class Grips {
    constructor(chart) {
        this.chart = chart;
        this.rings = chart.description.grip.panels.map(() => element("div", { className: "live-grip", title: "Drag this ring" }));
        chart.sheet.append(...this.rings);
        chart.root.firstChild.append(element("span", { className: "live-hint", textContent: "Drag the ring" }));
        chart.sheet.addEventListener("pointerdown", event => this.press(event), true);
        chart.sheet.addEventListener("pointermove", event => this.held && this.follow(event));
        chart.sheet.addEventListener("lostpointercapture", () => this.release());
    }

    // The slider and the axis for each direction in which the ring moves.
    directions(panel) {
        const { x, y } = this.chart.description.grip;
        const pairs = axesOf(this.chart.plot, panel).map((axis, index) => [sliders.get([x, y][index]), axis]);
        return pairs.filter(([slider, axis]) => slider?.root.isConnected && axis);
    }

    place() {
        this.chart.description.grip.panels.forEach((panel, index) => {
            const [ring, directions] = [this.rings[index], this.directions(panel)];
            ring.hidden = !directions.length;
            if (ring.hidden) return;
            const [, up] = axesOf(this.chart.plot, panel);
            const [left, top = up._offset + up._length / 2] = directions.map(([slider, axis]) => axis._offset + axis.l2p(slider.value));
            ring.style.translate = `${left}px ${top}px`;
        });
    }

    pixels(event) {
        const { left, top } = this.chart.plot.getBoundingClientRect();
        return [event.clientX - left, event.clientY - top];
    }

    press(event) {
        const at = this.pixels(event);
        const isInside = (axis, index) => axis && at[index] >= axis._offset && at[index] <= axis._offset + axis._length;
        const isPressed = (panel, index) =>
            event.target === this.rings[index] || (event.pointerType === "mouse" && axesOf(this.chart.plot, panel).every(isInside));
        const panel = this.chart.description.grip.panels.find(isPressed);
        if (panel === undefined || event.button || event.target.closest(".modebar")) return;
        event.preventDefault();
        this.held = this.directions(panel);
        this.chart.sheet.setPointerCapture(event.pointerId);
        this.follow(event);
    }

    follow(event) {
        const at = this.pixels(event);
        this.held.forEach(([slider, axis], index) => slider.move(slider.valueAt(axis.p2l(at[index] - axis._offset))));
    }

    release() {
        this.held?.forEach(([slider]) => slider.release());
        this.held = null;
    }
}
