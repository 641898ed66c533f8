// A chart keeps its finished figure, and shows drafts over its axes only while a slider moves.

const charts = new Set();
const chartsOnPage = () => [...charts].filter(each => each.root.isConnected || !charts.delete(each));

class Chart {
    constructor(parent) {
        this.plot = element("div", { className: "live-plot" });
        this.overlay = element("canvas", { className: "live-overlay", ariaHidden: "true" });
        this.sheet = element("div", { className: "live-sheet" }, this.plot, this.overlay);
        this.player = new Player(() => this.settle());
        this.wipe = element("input", { className: "live-wipe", type: "range", ariaLabel: "Wipe between before and after" });
        this.wipe.oninput = () => this.placeWipe();
        const scroller = element("div", { className: "live-scroller" }, this.sheet);
        this.root = element("figure", { className: "live-chart" }, this.player.root, scroller, this.wipe);
        this.root.chart = this;
        parent.append(this.root);
        charts.add(this);
        // A chart that is out of sight waits, so that the ones in sight come sooner.
        this.sight = new IntersectionObserver(entries => {
            this.isNear = entries.at(-1).isIntersecting;
            this.refresh();
        });
        this.sight.observe(this.root);
        new ResizeObserver(() => this.refresh()).observe(this.sheet);
    }

    show(description) {
        const { layout, frames = [], opening = 0 } = description.figure;
        this.description = description;
        this.root.ariaLabel = description.alt;
        this.root.classList.toggle("wide", Boolean(layout.xaxis2 || description.is_clickable));
        this.root.classList.toggle("clickable", Boolean(description.is_clickable));
        this.root.classList.toggle("wiping", !(this.wipe.hidden = !layout.meta?.wipe));
        this.plot.style.height = `${layout.height}px`;
        this.player.offer(frames.map(each => each.label), opening);
        if (!this.drawn || !drag.isMoving) this.settle();
    }

    // The share of the chart, or of the window if that is shorter, that is on screen.
    get shareInSight() {
        const { top, bottom, height } = this.root.getBoundingClientRect();
        return height && (Math.min(bottom, innerHeight) - Math.max(top, 0)) / Math.min(height, innerHeight);
    }

    frameOf(figure) {
        return figure.frames ? figure.frames[Math.min(this.player.index, figure.frames.length - 1)] : figure;
    }

    async showDraft(figure) {
        const frame = this.frameOf(figure);
        const isPainted = isPaintable(frame, this.plot);
        if (isPainted) {
            await paintDraft(this.overlay, frame, this.plot);
            this.root.classList.toggle("outgrown", outgrowsAxes(frame, this.plot));
        } else {
            this.drawn = [frame];
            await drawFigure(this.plot, onStillAxes(frame, this.plot));
        }
        // The hand may have let go, and the finished figure come, while a picture was being decoded.
        this.root.classList.toggle("drafting", isPainted && (drag.isMoving || this.root.classList.contains("drafting")));
    }

    async settle() {
        await this.refresh();
        this.root.classList.remove("drafting");
        if (!drag.isMoving) this.root.classList.remove("behind");
    }

    async refresh(evenUnseen = false) {
        await plotlyLoaded;
        if (!this.description || !(this.isNear || evenUnseen) || !this.plot.clientWidth) return;
        const wanted = [this.frameOf(this.description.figure), this.plot.clientWidth, getComputedStyle(this.plot).color];
        if (wanted.every((each, index) => each === this.drawn?.[index])) return;
        const isFirst = !this.drawn;
        this.drawn = wanted;
        await drawFigure(this.plot, wanted[0]);
        if (isFirst) this.plot.on("plotly_click", ({ points }) => this.onClick?.(points[0].customdata));
        this.grips ??= this.description.grip && new Grips(this);
        this.grips?.place();
        if (isFirst) this.plot.on("plotly_relayout", () => this.placeWipe());
        this.placeWipe();
    }

    // The slider lies under the picture, and the second image is cut off at its thumb.
    placeWipe() {
        if (this.wipe.hidden) return;
        const { _offset, _length } = this.plot._fullLayout.xaxis;
        Object.assign(this.wipe.style, { marginLeft: `${_offset - 8}px`, width: `${_length + 16}px` });
        this.root.style.setProperty("--wipe", `${(this.wipe.value / 100) * _length}px`);
    }

    async save(format) {
        await this.refresh(true);
        const size = { width: this.plot.clientWidth, height: this.plot.clientHeight, scale: format === "png" ? 2 : 1 };
        // A saved picture goes on white paper, whatever the page's theme.
        const paper = template(this.plot);
        Object.assign(paper.layout, { paper_bgcolor: "white", font: { color: "#222222" } });
        const figure = { data: this.plot.data, layout: { ...this.plot.layout, template: paper } };
        return Plotly.downloadImage(figure, { format, filename: this.description.key, ...size });
    }
}
