// A draft is only the data of a figure, painted on a canvas over the axes and colour scale that are on screen. Those
// then hold still, and a picture takes a few milliseconds where Plotly takes a hundred.

const axisOn = (plot, letter, name = letter) => plot._fullLayout[`${letter}axis${name.slice(1).replace(" domain", "")}`];

function isPaintable(figure, plot) {
    const isPlain = ({ type, xaxis, yaxis, orientation, texttemplate, textposition, marker }) =>
        type in PAINTERS &&
        axisOn(plot, "x", xaxis) &&
        axisOn(plot, "y", yaxis) &&
        !(orientation || texttemplate || textposition) &&
        outlineOf(marker?.symbol) !== undefined;
    return !figure.layout.meta && figure.data.every(isPlain) && !outgrowsColours(figure, plot);
}

// Values past the end of a colour scale would pass for a level surface, so then the draft's own scale has to be drawn.
function outgrowsColours({ data, layout }, plot) {
    const [own, held] = [layout.coloraxis, plot._fullLayout.coloraxis];
    const isLost = value => (value < held.cmin && own.cmin < held.cmin) || (value > held.cmax && own.cmax > held.cmax);
    return Boolean(own && held) && data.some(trace => trace.coloraxis && numbers(trace.z).some(isLost));
}

// Whether the held axes cut off something that the figure's own would show.
function outgrowsAxes({ data, layout }, plot) {
    return data.filter(trace => !trace.z && trace.y).some(trace => {
        const axis = axisOn(plot, "y", trace.yaxis);
        const [bottom, top] = layout[axis._name].range?.map(each => axis._offset + axis.r2p(each)) ?? [Infinity, -Infinity];
        const isHidden = at => at < axis._offset - 2 || at > axis._offset + axis._length + 2;
        return pixels(axis, trace.y).some(at => isHidden(at) && at >= top && at <= bottom);
    });
}

function panelOf(trace, figure, plot) {
    const { font, coloraxis } = plot._fullLayout;
    const { barmode, bargap = 0.2 } = figure.layout;
    const x = axisOn(plot, "x", trace.xaxis);
    // Where a trace's bars stand beside those of the others, in pixels.
    function slot({ offsetgroup, width }) {
        const bars = figure.data.filter(each => each.type === "bar" && each.xaxis === trace.xaxis);
        const groups = barmode === "overlay" ? [] : [...new Set(bars.map(each => each.offsetgroup ?? each))];
        const places = numbers(bars[0]?.x ?? []);
        const share = (x._m * (width ?? (1 - bargap) * (places[1] - places[0] || 1))) / Math.max(groups.length, 1);
        return { width: share, shift: groups.length && share * (groups.indexOf(offsetgroup ?? trace) - (groups.length - 1) / 2) };
    }
    const contours = plot.data.find(each => each.contours)?.contours;
    return { x, y: axisOn(plot, "y", trace.yaxis), font, coloraxis, contours, slot };
}

async function withPicture(trace) {
    if (!trace.source) return trace;
    const picture = element("img", { src: trace.source });
    // decode() would wait for the screen's next frame, which halves the rate.
    await new Promise((onload, onerror) => Object.assign(picture, { onload, onerror }));
    return { ...trace, picture };
}

const SHARES = { left: 0, center: 0.5, right: 1, bottom: 0, middle: 0.5, top: 1 };

function paintAnnotation(pen, annotation, plot) {
    const { name, text, x, y, xref = "x", yref = "y", xanchor = "center", yanchor = "middle", font, showarrow } = annotation;
    const [across, up] = [axisOn(plot, "x", xref), axisOn(plot, "y", yref)];
    const left = across._offset + (xref.endsWith("domain") ? x * across._length : across.l2p(x));
    const top = up._offset + (yref.endsWith("domain") ? (1 - y) * up._length : up.l2p(y));
    const { ax = 0, ay = 0 } = showarrow ? annotation : {};
    if (showarrow) paintLine(pen, { line: { color: annotation.arrowcolor, width: annotation.arrowwidth } }, [left, left + ax], [top, top + ay]);
    const look = { ...plot._fullLayout.font, ...font, ground: name === "note" && groundOf(plot) };
    const [sideways, down, pad] = [SHARES[xanchor], SHARES[yanchor], name === "note" ? 6 : 3];
    write(pen, text, left + ax + pad * (0.5 - sideways), top + ay + pad * (down - 0.5), look, sideways, down);
}

async function paintDraft(canvas, figure, plot) {
    const traces = await Promise.all(figure.data.map(withPicture));
    const { width, height } = plot._fullLayout;
    Object.assign(canvas.style, { width: `${width}px`, height: `${height}px` });
    Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
    const pen = canvas.getContext("2d");
    pen.scale(canvas.width / width, canvas.height / height);
    for (const trace of Object.keys(PAINTERS).flatMap(type => traces.filter(each => each.type === type))) {
        const panel = panelOf(trace, figure, plot);
        pen.save();
        pen.beginPath();
        pen.rect(panel.x._offset, panel.y._offset, panel.x._length, panel.y._length);
        if (trace.cliponaxis !== false) pen.clip();
        pen.globalAlpha = trace.opacity ?? 1;
        PAINTERS[trace.type](pen, trace, panel);
        pen.restore();
    }
    const words = ({ annotations = [] }) => annotations.map(({ text, x, y }) => [text, x, y]).join();
    if (plot.classList.toggle("retitled", words(figure.layout) !== words(plot.layout))) {
        figure.layout.annotations.forEach(each => paintAnnotation(pen, each, plot));
    }
}

// For the few figures that Plotly has to draw. Where a move changes what the axes have to hold, they refit.
function onStillAxes(figure, plot) {
    const held = Object.keys(figure.layout.meta?.refits ? {} : figure.layout).filter(name => /^[xy]axis/.test(name) && plot._fullLayout[name]);
    const axes = held.map(name => [name, { ...figure.layout[name], range: plot._fullLayout[name].range, autorange: false }]);
    return { data: figure.data, layout: { ...figure.layout, ...Object.fromEntries(axes) } };
}
