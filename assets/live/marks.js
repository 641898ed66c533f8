// Each kind of trace, painted on a canvas as Plotly would draw it. ``panel`` has its two Plotly axes, as x and y.

const TYPED = { f4: Float32Array, f8: Float64Array };

function numbers(given) {
    if (!given?.bdata) return given;
    const text = atob(given.bdata);
    const bytes = new Uint8Array(text.length);
    for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
    return new TYPED[given.dtype](bytes.buffer);
}

const pixels = (axis, values) => [...numbers(values)].map(each => axis._offset + axis[values.bdata ? "c2p" : "d2p"](each ?? NaN));

// In line widths, of at least three pixels.
const DASHES = { solid: [], dot: [1, 1], dash: [3, 3], longdash: [5, 5], dashdot: [3, 1, 1, 1], longdashdot: [5, 2, 1, 2] };
// Corners, in radii. A circle has none.
const SYMBOLS = {
    circle: null,
    square: [[1, 1], [-1, 1], [-1, -1], [1, -1]],
    diamond: [[1.3, 0], [0, 1.3], [-1.3, 0], [0, -1.3]],
    "triangle-up": [[-1.155, 0.5], [1.155, 0.5], [0, -1]],
    x: [[0, 1], [1, 2], [2, 1], [1, 0], [2, -1], [1, -2], [0, -1], [-1, -2], [-2, -1], [-1, 0], [-2, 1], [-1, 2]].map(
        corner => corner.map(each => 0.566 * each),
    ),
};
const outlineOf = (symbol = "circle") => SYMBOLS[String(symbol).replace("-open", "")];

// A function from a share of the scale to its colour, as the four bytes of a pixel.
function palette(stops) {
    const pen = new OffscreenCanvas(256, 1).getContext("2d", { willReadFrequently: true });
    pen.fillStyle = pen.createLinearGradient(0.5, 0, 255.5, 0);
    stops.forEach(([at, colour]) => pen.fillStyle.addColorStop(at, colour));
    pen.fillRect(0, 0, 256, 1);
    const colours = new Uint32Array(pen.getImageData(0, 0, 256, 1).data.buffer);
    return share => colours[Math.round(255 * Math.min(Math.max(share, 0), 1))] ?? 0;
}

function raster(width, height, fillRow) {
    const colours = new Uint32Array(width * height);
    for (let row = 0; row < height; row++) fillRow(colours.subarray(row * width, (row + 1) * width), row);
    const canvas = new OffscreenCanvas(width, height);
    canvas.getContext("2d").putImageData(new ImageData(new Uint8ClampedArray(colours.buffer), width), 0, 0);
    return canvas;
}

// Plotly's text is HTML with bold, subscripts and breaks. ``down`` is the share of its height that lies below y.
function write(pen, text, x, y, { size, color, family, weight = 400, ground }, across = 0.5, down = 0.5) {
    const lines = String(text).split("<br>").map(each => parsed(each).childNodes);
    const rows = lines.map(nodes => Array.from(nodes, ({ nodeName, textContent }) => {
        pen.font = `${nodeName === "B" ? 700 : weight} ${nodeName === "SUB" ? 0.7 * size : size}px ${family}`;
        return { textContent, font: pen.font, drop: nodeName === "SUB" ? 0.2 : 0, width: pen.measureText(textContent).width };
    }));
    const lengths = rows.map(runs => runs.reduce((sum, each) => sum + each.width, 0));
    const [widest, top] = [Math.max(...lengths), y - 1.3 * size * (1 - down) * rows.length];
    pen.fillStyle = ground || CLEAR;
    pen.fillRect(x - across * widest - 2.5, top - 2, widest + 5, 1.3 * size * rows.length + 4);
    pen.fillStyle = color;
    rows.forEach((runs, row) => {
        let left = x - across * widest + (ground ? 0.5 : across) * (widest - lengths[row]);
        for (const { textContent, font, drop, width } of runs) {
            pen.font = font;
            pen.fillText(textContent, left, top + size * (1.3 * row + 1 + drop));
            left += width;
        }
    });
}

function paintLine(pen, { line = {}, fill, fillcolor }, x, y, floor) {
    const path = new Path2D();
    const isPoint = at => Number.isFinite(x[at] + y[at]);
    x.forEach((_, at) => isPoint(at) && path[isPoint(at - 1) ? "lineTo" : "moveTo"](x[at], y[at]));
    pen.fillStyle = fillcolor;
    const area = new Path2D(path);
    if (fill === "tozeroy") [x.at(-1), x[0]].forEach(end => area.lineTo(end, floor));
    if (fill) pen.fill(area, "evenodd");
    const { color, width = 2, dash = "solid" } = line;
    Object.assign(pen, { strokeStyle: color, lineWidth: width, miterLimit: 2 });
    pen.setLineDash(DASHES[dash]?.map(each => each * Math.max(width, 3)) ?? dash.split(",").map(parseFloat));
    if (width) pen.stroke(path);
    pen.setLineDash([]);
}

function paintMarkers(pen, { marker = {}, line }, x, y) {
    const { symbol, size = 6, color = line?.color, colorscale, cmin, cmax, opacity = 1, line: edge = {} } = marker;
    const [sizes, colours] = [size, color].map(each => (typeof each === "object" ? numbers(each) : Array(x.length).fill(each)));
    const [corners, isOpen, shade] = [outlineOf(symbol), symbol?.endsWith("-open"), colorscale && palette(colorscale)];
    const css = pixel => `#${Array.from([0, 8, 16, 24], shift => ((pixel >>> shift) & 255).toString(16).padStart(2, "0")).join("")}`;
    pen.globalAlpha *= opacity;
    x.forEach((_, at) => {
        const radius = sizes[at] / 2;
        if (!radius || !Number.isFinite(x[at] + y[at])) return;
        pen.beginPath();
        if (corners) corners.forEach(([across, down]) => pen.lineTo(x[at] + radius * across, y[at] + radius * down));
        else pen.arc(x[at], y[at], radius, 0, 2 * Math.PI);
        pen.closePath();
        pen.fillStyle = shade ? css(shade((colours[at] - cmin) / (cmax - cmin))) : colours[at];
        Object.assign(pen, { strokeStyle: isOpen ? pen.fillStyle : (edge.color ?? "#444"), lineWidth: edge.width || 1 });
        if (!isOpen) pen.fill();
        if (isOpen || edge.width) pen.stroke();
    });
}

function paintScatter(pen, trace, panel) {
    const shift = trace.offsetgroup ? panel.slot(trace).shift : 0;
    const [x, y] = [pixels(panel.x, trace.x).map(each => each + shift), pixels(panel.y, trace.y)];
    if (trace.mode.includes("lines")) paintLine(pen, trace, x, y, pixels(panel.y, [0])[0]);
    if (trace.mode.includes("markers")) paintMarkers(pen, trace, x, y);
    if (trace.mode.includes("text")) trace.text.forEach((text, at) => write(pen, text, x[at], y[at], { ...panel.font, ...trace.textfont }));
}

function paintBars(pen, trace, panel) {
    const [{ shift, width }, [floor]] = [panel.slot(trace), pixels(panel.y, [0])];
    const tops = pixels(panel.y, trace.y);
    pen.fillStyle = trace.marker.color;
    pixels(panel.x, trace.x).forEach((x, at) => pen.fillRect(x + shift - width / 2, floor, width, tops[at] - floor));
}

// Evenly spaced cells, whose gaps are rubbed out afterwards.
function paintCells(pen, picture, trace, panel) {
    const [[left, wide], [top, tall]] = [["x", picture.width], ["y", picture.height]].map(([letter, count]) => {
        const [start, step] = [trace[`${letter}0`] ?? 0, trace[`d${letter}`] ?? 1];
        const centres = pixels(panel[letter], trace[letter] ?? [start, start + step * (count - 1)]);
        const cell = count > 1 ? (centres.at(-1) - centres[0]) / (count - 1) : step * panel[letter]._m;
        return [centres[0] - cell / 2, cell];
    });
    pen.save();
    pen.imageSmoothingEnabled = false;
    pen.transform(wide, 0, 0, tall, left, top);
    pen.drawImage(picture, 0, 0);
    pen.restore();
    const { xgap = 0, ygap = 0 } = trace;
    const gaps = (start, cell, count, gap) => Array.from({ length: gap && count + 1 }, (_, at) => start + Math.round(at * cell) - Math.ceil(gap / 2));
    pen.globalCompositeOperation = "destination-out";
    for (const x of gaps(left, wide, picture.width, xgap)) pen.fillRect(x, top, xgap, tall * picture.height);
    for (const y of gaps(top, tall, picture.height, ygap)) pen.fillRect(left, y, wide * picture.width, ygap);
}

function paintHeatmap(pen, trace, panel) {
    const { colorscale, zmin, zmax, cmin = zmin, cmax = zmax } = trace.coloraxis ? panel.coloraxis : trace;
    const [z, [rows, columns], shade] = [numbers(trace.z), trace.z.shape.split(",").map(Number), palette(colorscale)];
    const fillRow = (pixels, row) => pixels.forEach((_, column) => (pixels[column] = shade((z[row * columns + column] - cmin) / (cmax - cmin))));
    paintCells(pen, raster(columns, rows, fillRow), trace, panel);
}

// Each pixel takes the colour of the band that its interpolated value is in, and is darker where the band changes.
function paintContours(pen, trace, panel) {
    const [z, columns, shade] = [numbers(trace.z), numbers(trace.x).length, palette(panel.coloraxis.colorscale)];
    const [across, down] = ["x", "y"].map(letter => {
        const [axis, nodes] = [panel[letter], numbers(trace[letter])];
        return Array.from({ length: Math.round(axis._length) }, (_, pixel) => {
            const value = axis.p2c(pixel + 0.5);
            const cell = nodes.findIndex(each => each > value) - 1;
            return { cell, share: (value - nodes[cell]) / (nodes[cell + 1] - nodes[cell]) };
        });
    });
    const { start, end, size } = panel.contours ?? trace.contours;
    const last = Math.round((end - start) / size) + 1;
    const colours = Uint32Array.from({ length: last + 1 }, (_, band) => shade(band / last));
    const darker = colours.map(pixel => pixel - ((pixel >>> 3) & 0x1f1f1f));
    const bands = new Int32Array(across.length + 1).fill(-1);
    const [cells, shares] = [Int32Array.from(across, each => each.cell), Float32Array.from(across, each => each.share)];
    const levels = new Float32Array(columns);
    const picture = raster(across.length, down.length, (pixels, row) => {
        const { cell, share } = down[row];
        if (cell < 0) return;
        for (let at = cell * columns, node = 0; node < columns; node++, at++) levels[node] = (z[at] + share * (z[at + columns] - z[at]) - start) / size + 1;
        for (let column = 0; column < cells.length; column++) {
            if (cells[column] < 0) continue;
            const level = levels[cells[column]] + shares[column] * (levels[cells[column] + 1] - levels[cells[column]]);
            const band = level >= last ? last : level >= 0 ? level | 0 : level < 0 ? 0 : -1;
            const isEdge = (band !== bands[column] && bands[column] >= 0) || (band !== bands[column + 1] && bands[column + 1] >= 0);
            bands[column + 1] = band;
            if (band >= 0) pixels[column] = isEdge ? darker[band] : colours[band];
        }
    });
    pen.drawImage(picture, panel.x._offset, panel.y._offset, panel.x._length, panel.y._length);
}

// From the bottom layer to the top, as Plotly stacks them.
const PAINTERS = {
    image: (pen, trace, panel) => paintCells(pen, trace.picture, trace, panel),
    heatmap: paintHeatmap,
    contour: paintContours,
    bar: paintBars,
    scatter: paintScatter,
};
