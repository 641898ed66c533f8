// Drawing a figure with Plotly, in the page's own colours. The files of this folder are joined into one script.

const element = (tag, properties = {}, ...children) => {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children);
    return made;
};

const TOOLS = { displaylogo: false, modeBarButtons: [["toImage", "zoom2d", "pan2d", "resetScale2d"]] };
const FAINT = "rgba(138, 143, 152, 0.25)";
const CLEAR = "rgba(0, 0, 0, 0)";
const isAxis = name => /^[xy]axis\d*$/.test(name);

function template(plot) {
    const { color, fontFamily } = getComputedStyle(plot);
    const axis = { gridcolor: FAINT, linecolor: FAINT, zerolinecolor: FAINT };
    return {
        layout: {
            font: { color, family: fontFamily },
            paper_bgcolor: CLEAR,
            plot_bgcolor: CLEAR,
            xaxis: { ...axis, showgrid: false },
            yaxis: axis,
            modebar: { bgcolor: CLEAR, color: "#8A8F98", activecolor: color },
        },
    };
}

// Plotly writes into what it is given, so it gets a copy.
function drawFigure(plot, figure) {
    const { data, layout } = structuredClone({ data: figure.data, layout: figure.layout });
    return Plotly.react(plot, data, { ...layout, width: plot.clientWidth, template: template(plot) }, TOOLS);
}

// Only the data of a figure, to lie over the axes and colour scale that are on screen. Those then hold still, and
// Plotly is spared drawing them.
function drawDraft(overlay, figure, plot) {
    const now = plot._fullLayout;
    const { l, r, t, b } = now._size;
    const layout = { ...figure.layout, showlegend: false, margin: { l, r, t, b, autoexpand: false } };
    for (const name of Object.keys(layout).filter(each => isAxis(each) && now[each])) {
        const { domain, anchor, range, type } = now[name];
        layout[name] = { domain, anchor, range, type, visible: false };
    }
    if (layout.coloraxis) layout.coloraxis = { ...plot.layout.coloraxis, showscale: false };
    const words = ({ annotations = [] }) => annotations.map(each => each.text).join();
    const isRetitled = words(layout) !== words(plot.layout);
    plot.classList.toggle("retitled", isRetitled);
    if (!isRetitled) layout.annotations = [];
    const contours = plot.data.find(trace => trace.contours)?.contours;
    const data = figure.data.map(trace => (trace.contours && contours ? { ...trace, contours } : trace));
    const look = { width: plot.clientWidth, template: template(plot) };
    return Plotly.react(overlay, data, structuredClone({ ...layout, ...look }), { staticPlot: true });
}

const axesOf = (plot, panel) => ["x", "y"].map(letter => plot._fullLayout[`${letter}axis${panel ? panel + 1 : ""}`]);
