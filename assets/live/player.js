// Play, step and a labelled scrubber, for a figure that comes with frames.

const FRAME_MILLISECONDS = 450;

class Player {
    constructor(onStep) {
        this.onStep = onStep;
        this.play = element("button", { className: "step", textContent: "Play", onclick: () => this.toggle() });
        const next = element("button", { className: "step", textContent: "Step", onclick: () => this.stepOnce() });
        this.range = element("input", { type: "range", min: 0, value: 0, ariaLabel: "Step shown" });
        this.range.oninput = () => this.pause() || this.go(this.index);
        this.label = element("output");
        this.root = element("div", { className: "live-player", hidden: true }, this.play, next, this.range, this.label);
    }

    get index() {
        return Number(this.range.value);
    }

    // A reader who has reached the end stays at the end when the frames change.
    offer(labels, opening) {
        const wasAtEnd = this.labels?.length > 1 && this.index === this.labels.length - 1;
        const place = this.labels && this.index;
        this.labels = labels;
        this.root.hidden = !labels.length;
        this.range.max = Math.max(labels.length - 1, 0);
        this.mark(wasAtEnd ? labels.length - 1 : (place ?? opening));
    }

    mark(index) {
        this.range.value = index;
        this.label.textContent = this.range.ariaValueText = this.labels[this.index] ?? "";
    }

    go(index) {
        this.mark(index);
        this.onStep();
    }

    stepOnce() {
        this.pause();
        this.go((this.index + 1) % this.labels.length);
    }

    toggle() {
        if (this.timer) return this.pause();
        if (this.index === this.labels.length - 1) this.go(0);
        this.play.textContent = "Pause";
        const isOver = () => this.index >= this.labels.length - 1 || !this.root.isConnected;
        this.timer = setInterval(() => (isOver() ? this.pause() : this.go(this.index + 1)), FRAME_MILLISECONDS);
    }

    pause() {
        this.timer = clearInterval(this.timer);
        this.play.textContent = "Play";
    }
}
