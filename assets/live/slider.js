// A slider is a range to drag, a box to type in and a button that plays it from end to end.

const sliders = new Map();
const PLAY_MILLISECONDS = 6000;
const [FEWEST_STOPS, FEWEST_STOPS_IN_A_ROOM] = [180, 24];

class Slider {
    // ``commit`` is told of each value that the hand leaves it at.
    constructor(parent, commit) {
        this.commit = commit;
        this.name = element("span", { className: "live-name" });
        this.box = element("input", { type: "number", onchange: () => this.typed(), onblur: () => this.mark() });
        this.range = element("input", { type: "range" });
        this.range.oninput = () => this.move(this.valueAt(Number(this.range.value)), false);
        this.range.onchange = this.range.onpointerup = this.range.onpointercancel = () => this.release();
        this.play = element("button", { className: "live-play", textContent: "▶", onclick: () => this.togglePlay() });
        this.meaning = element("p", { className: "live-meaning", hidden: true });
        this.help = element("button", { className: "live-help", textContent: "?", ariaExpanded: "false" });
        this.help.onclick = () => (this.help.ariaExpanded = String(!(this.meaning.hidden = !this.meaning.hidden)));
        const rows = [element("div", {}, this.name, this.help, this.box), element("div", {}, this.range, this.play)];
        this.root = element("div", { className: "live-slider" }, ...rows, this.meaning);
        parent.append(this.root);
    }

    show(description) {
        const { key, label, meaning, low, high, is_whole, knee, value, stamp } = description;
        this.description = description;
        sliders.set(key, this);
        this.name.textContent = this.range.ariaLabel = this.box.ariaLabel = label;
        this.play.ariaLabel = `Play ${label}`;
        this.help.ariaLabel = `Help for ${label}`;
        this.meaning.textContent = this.help.title = meaning;
        this.help.hidden = !meaning;
        this.play.hidden = !description.is_live;
        Object.assign(this.box, { min: low, max: high, step: is_whole ? 1 : "any" });
        const step = is_whole && knee === null ? 1 : "any";
        Object.assign(this.range, { min: this.placeOf(low), max: this.placeOf(high), step });
        if (this.stamp === stamp) this.stamp = null;
        // An answer to an earlier move must not pull the slider back.
        if (this.isAhead) return;
        this.committed = value;
        if (value !== this.value) this.set(value);
    }

    get isAhead() {
        return Boolean(this.isMoving || this.stamp);
    }

    placeOf(value) {
        return this.description.knee === null ? value : Math.log(value + this.description.knee);
    }

    // A hand stops only at round values, which keeps links short. A room has fewer, so that a class shares its pictures.
    valueAt(place) {
        const { low, high, is_whole, knee } = this.description;
        const exact = knee === null ? place : Math.exp(place) - knee;
        const stops = drag.isShared ? FEWEST_STOPS_IN_A_ROOM : FEWEST_STOPS;
        const step = ((this.placeOf(high) - this.placeOf(low)) / stops) * (knee === null ? 1 : exact + knee);
        const power = 10 ** Math.floor(Math.log10(step) + 1e-9);
        const unit = Math.max(power * [5, 2, 1].find(each => each * power <= step * 1.001), is_whole ? 1 : 0);
        return Math.min(Math.max(Number((Math.round(exact / unit) * unit).toPrecision(8)), low), high);
    }

    // How far along the track a value is, from 0 to 1.
    shareOf(value) {
        const { low, high } = this.description;
        return (this.placeOf(value) - this.placeOf(low)) / (this.placeOf(high) - this.placeOf(low));
    }

    get stops() {
        const [low, high] = [Number(this.range.min), Number(this.range.max)];
        return [...new Set(Array.from({ length: 801 }, (_, at) => this.valueAt(low + (at / 800) * (high - low))))];
    }

    set(value, movesThumb = true) {
        this.value = value;
        if (movesThumb) this.range.value = this.placeOf(value);
        this.mark();
    }

    mark() {
        this.box.value = this.range.ariaValueText = String(Number(this.value.toPrecision(6)));
    }

    move(value, movesThumb = true) {
        this.isMoving = true;
        this.heading = Math.sign(value - this.value) || this.heading;
        this.set(value, movesThumb);
        drag.moved(this);
    }

    release() {
        if (!this.isMoving) return;
        this.isMoving = false;
        this.stopPlaying();
        if (this.value !== this.committed) {
            this.committed = this.value;
            this.stamp = Math.random();
            this.commit({ value: this.value, stamp: this.stamp });
        }
        drag.released();
    }

    typed() {
        if (this.box.value === "" || !this.box.reportValidity()) return;
        this.set(Number(this.box.value));
        this.isMoving = true;
        this.release();
    }

    // Pausing keeps the value reached. Playing to the end goes back to where it was.
    togglePlay() {
        if (this.timer) return this.release();
        const [began, low, high] = [performance.now(), Number(this.range.min), Number(this.range.max)];
        this.play.textContent = "❚❚";
        this.timer = setInterval(() => {
            const share = (performance.now() - began) / PLAY_MILLISECONDS;
            const isOver = share > 1 || !this.root.isConnected;
            this.move(isOver ? this.committed : this.valueAt(low + share * (high - low)));
            if (isOver) this.release();
        }, 40);
    }

    stopPlaying() {
        this.timer = clearInterval(this.timer);
        this.play.textContent = "▶";
    }
}
