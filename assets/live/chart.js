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
        this.panels = new PanelSwitch(() => this.refresh());
        const tools = element("div", { className: "live-tools" }, this.panels.root, this.player.root);
        this.root = element("figure", { className: "live-chart" }, tools, this.sheet, this.wipe);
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
        this.root.classList.toggle("clickable", Boolean(description.is_clickable));
        this.root.classList.toggle("wiping", !(this.wipe.hidden = !layout.meta?.wipe));
        this.offerPanels();
        if (!description.is_main || !this.plot.style.height) this.resize(layout.height);
        this.player.offer(frames.map(each => each.label), opening);
        if (!this.drawn || !drag.isMoving) this.settle();
    }

    offerPanels() {
        const { figure, is_main } = this.description;
        this.panels.offer(figure, is_main && !this.root.closest(".st-key-page_abreast"));
    }

    // A grid of several rows is no taller than one row when a phone shows a single panel of it.
    resize(height) {
        const isCut = !this.description.is_main && this.panels.only !== null;
        this.plot.style.height = `${isCut ? Math.min(height, 340) : height}px`;
    }

    arranged(frame) {
        return arranged(frame, { width: this.plot.clientWidth, height: this.plot.clientHeight }, this.panels.only);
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
        const frame = this.arranged(this.frameOf(figure));
        const isPainted = isPaintable(frame, this.plot);
        if (isPainted) {
            await paintDraft(this.overlay, frame, this.plot);
            this.root.classList.toggle("outgrown", outgrowsAxes(frame, this.plot));
        } else if (JSON.stringify(frame.data) !== JSON.stringify(this.drawn[0].data)) {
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

    async refresh() {
        await plotlyLoaded;
        if (!this.description || !this.isNear || !this.plot.clientWidth) return;
        this.offerPanels();
        const { clientWidth, clientHeight } = this.plot;
        const wanted = [this.frameOf(this.description.figure), clientWidth, clientHeight, this.panels.only, getComputedStyle(this.plot).color];
        if (wanted.every((each, index) => each === this.drawn?.[index])) return;
        const isFirst = !this.drawn;
        this.drawn = wanted;
        await drawFigure(this.plot, this.arranged(wanted[0]));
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

    // Every panel is saved, on white paper, whatever is on screen.
    async save(format) {
        await plotlyLoaded;
        const frame = this.frameOf(this.description.figure);
        const size = { width: 1000, height: this.description.is_main ? 560 : frame.layout.height };
        const { data, layout } = structuredClone(arranged(frame, size, null));
        const paper = template(this.plot, "#222222");
        paper.layout.paper_bgcolor = "white";
        const figure = { data, layout: { ...withNotesOn("white", layout), template: paper } };
        return Plotly.downloadImage(figure, { format, filename: this.description.key, scale: format === "png" ? 2 : 1, ...size });
    }
}
