// Arrange a figure's panels for the room that it has: in the grid that suits it, or one panel by itself.

const isPhone = () => innerWidth <= 760;
const suffixOf = panel => (panel ? String(panel + 1) : "");
const panelNamed = (axis = "x") => Number(axis.match(/\d+/)?.[0] ?? 1) - 1;
// In pixels: the room for a panel's title, for its ticks with the axis's title, and the least in which a note fits.
const TITLE = 26, TICKS = { x: 44, y: 58 }, ROOM_FOR_A_NOTE = 215;

// The panels that hold anything, with the name that each goes by.
function panelsOf({ data, grid }) {
    const named = title => {
        const words = parsed(title.split("<br>")[0]);
        return (words.querySelector("b") ?? words).textContent;
    };
    const used = [...new Set(data.map(each => panelNamed(each.xaxis)))].sort((one, other) => one - other);
    return grid && !grid.is_stack ? used.map(panel => ({ panel, name: named(grid.titles[panel]) || `Panel ${panel + 1}` })) : [];
}

function bestGrid(count, { shared, aspect, titles }, layout, { width, height }) {
    const hasAxes = layout.xaxis.visible !== false;
    const lines = Math.max(...titles.map(each => each.split("<br>").length));
    const gapX = hasAxes && !shared ? TICKS.y + 14 : hasAxes ? 22 : 12;
    const gapY = TITLE * lines + (hasAxes && !shared ? TICKS.x : 4);
    const { l, r, t, b } = layout.margin;
    const wide = width - Math.max(l, hasAxes * TICKS.y) - r;
    const tall = height - t - Math.max(b, hasAxes * TICKS.x);
    const options = Array.from({ length: count }, (_, index) => {
        const columns = index + 1, rows = Math.ceil(count / columns);
        const w = (wide - gapX * (columns - 1)) / columns, h = (tall - gapY * (rows - 1)) / rows;
        const filled = count / (columns * rows);
        return { columns, w, h, size: Math.min(w / (aspect ?? 1), h) * filled, across: [w / wide, gapX / wide], down: [h / tall, gapY / tall] };
    });
    return options.reduce((best, each) => (each.size > best.size ? each : best));
}

// Markers that stand in a row must not overlap.
function withMarkersUpTo(size, figure) {
    const smaller = each => ({ ...each, marker: { ...each.marker, size }, textfont: { ...each.textfont, size: 0.62 * size } });
    return { ...figure, data: figure.data.map(each => (each.marker?.size > size ? smaller(each) : each)) };
}

// ``only`` is the one panel to show, or null for them all.
function arranged(figure, room, only) {
    const { grid } = figure;
    if (grid?.in_a_row) return withMarkersUpTo((0.92 * room.width) / grid.in_a_row, figure);
    const all = panelsOf(figure).map(each => each.panel);
    const isAlone = all.length > 1 && all.includes(only);
    if (!isAlone && !(grid?.aspect && all.length > 1)) return figure;
    const shown = isAlone ? [only] : all;
    const { columns, w, h, across, down } = bestGrid(shown.length, grid, figure.layout, room);
    const layout = Object.fromEntries(Object.entries(figure.layout).filter(([name]) => !/^[xy]axis/.test(name)));
    const within = share => Math.min(Math.max(share, 0), 1);
    shown.forEach((panel, place) => {
        const [x, y] = ["x", "y"].map(letter => ({ ...figure.layout[`${letter}axis${suffixOf(panel)}`] }));
        const [left, top] = [(place % columns) * (across[0] + across[1]), 1 - Math.floor(place / columns) * (down[0] + down[1])];
        x.domain = [left, left + across[0]].map(within);
        y.domain = [top - down[0], top].map(within);
        const { title, showticklabels = true, scaleanchor } = figure.layout.yaxis;
        if (grid.shared) {
            Object.assign(y, place % columns ? { title: null, showticklabels: false } : { title, showticklabels });
            if (place + columns < shown.length) Object.assign(x, { title: null, showticklabels: false });
        }
        if (isAlone) {
            [x, y].forEach(axis => delete axis.matches);
            Object.assign(y, { showticklabels }, scaleanchor && { scaleanchor: `x${suffixOf(panel)}` });
        }
        // A small panel keeps only the symbol of an axis's title.
        if (h < 150 && y.title?.text) y.title = { ...y.title, text: y.title.text.split(", ").at(-1) };
        Object.assign(layout, { [`xaxis${suffixOf(panel)}`]: x, [`yaxis${suffixOf(panel)}`]: y });
    });
    if (h < 150 && shown.length === 1 && layout.coloraxis) layout.coloraxis = { ...layout.coloraxis, colorbar: { ...layout.coloraxis.colorbar, title: null } };
    const isShown = name => shown.includes(panelNamed(name));
    layout.annotations = (layout.annotations ?? []).filter(each => isShown(each.xref) && (each.name !== "note" || (w > ROOM_FOR_A_NOTE && h > 110 && (isAlone || room.width > 420))));
    if (w < ROOM_FOR_A_NOTE || room.width < 340) layout.annotations = layout.annotations.map(each => ({ ...each, font: { ...each.font, size: 12 } }));
    let data = figure.data.filter(each => isShown(each.xaxis));
    if (isAlone) {
        // An entry of the legend may have come from a panel that is now left out.
        const inLegend = new Set(figure.data.filter(each => each.showlegend !== false).map(each => each.name));
        data = data.map(each => ({ ...each, showlegend: Boolean(each.name) && inLegend.delete(each.name) }));
        if (!data.some(each => each.type === "heatmap" || each.type === "contour")) delete layout.coloraxis;
    }
    return { ...figure, data, layout };
}

// Buttons that choose the panel. A phone always shows one, and a wide screen may show them all.
class PanelSwitch {
    constructor(onSwitch) {
        this.onSwitch = onSwitch;
        this.root = element("div", { className: "live-switch", role: "group", ariaLabel: "Panel shown", hidden: true });
    }

    get only() {
        return this.root.hidden ? null : this.offered.some(each => each.panel === this.chosen) ? this.chosen : this.offered[0].panel;
    }

    offer(figure, canEnlarge) {
        const panels = panelsOf(figure);
        const opening = panels.find(each => each.panel === figure.grid.opening)?.panel;
        this.offered = isPhone() ? panels : [{ panel: null, name: "All panels" }, ...panels];
        this.root.hidden = panels.length < (isPhone() ? 2 : canEnlarge ? 3 : Infinity);
        if (!this.isChosen) this.chosen = isPhone() ? opening : null;
        const names = JSON.stringify(this.offered);
        if (names !== this.names) this.root.replaceChildren(...this.controls());
        this.names = names;
        this.mark();
    }

    controls() {
        const choose = panel => {
            [this.chosen, this.isChosen] = [panel, true];
            this.mark();
            this.onSwitch();
        };
        if (this.offered.reduce((sum, each) => sum + each.name.length + 3, 0) <= (isPhone() ? 56 : 100)) {
            return this.offered.map(({ panel, name }) => element("button", { textContent: name, onclick: () => choose(panel) }));
        }
        const list = element("select", { ariaLabel: "Panel shown" }, ...this.offered.map(each => new Option(each.name)));
        list.onchange = () => choose(this.offered[list.selectedIndex].panel);
        return [list];
    }

    mark() {
        const at = this.offered.findIndex(each => each.panel === this.only);
        this.root.querySelectorAll("button").forEach((each, index) => (each.ariaPressed = String(index === at)));
        this.root.querySelectorAll("select").forEach(each => (each.selectedIndex = at));
    }
}
