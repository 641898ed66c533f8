// Drawing a figure with Plotly, in the page's own colours. The files of this folder are joined into one script.

const element = (tag, properties = {}, ...children) => {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children);
    return made;
};

const TOOLS = { displaylogo: false, modeBarButtons: [["toImage", "zoom2d", "pan2d", "resetScale2d"]] };
const FAINT = "rgba(138, 143, 152, 0.25)";
const CLEAR = "rgba(0, 0, 0, 0)";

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

const axesOf = (plot, panel) => ["x", "y"].map(letter => plot._fullLayout[`${letter}axis${panel ? panel + 1 : ""}`]);
