// Drawing a figure with Plotly, in the page's own colours. The files of this folder are joined into one script.

const element = (tag, properties = {}, ...children) => {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children);
    return made;
};

// Nothing in a template loads or runs.
const parsed = innerHTML => element("template", { innerHTML }).content;

const TOOLS = { displaylogo: false, modeBarButtons: [["toImage", "zoom2d", "pan2d", "resetScale2d"]] };
const FAINT = "rgba(138, 143, 152, 0.25)";
const CLEAR = "rgba(0, 0, 0, 0)";

// The page's own colour, nearly opaque.
function groundOf(part) {
    const [red, green, blue, opacity = 1] = getComputedStyle(part).backgroundColor.match(/[\d.]+/g);
    if (opacity < 1) return part.parentElement ? groundOf(part.parentElement) : "white";
    return `rgba(${red}, ${green}, ${blue}, 0.88)`;
}

const withNotesOn = (bgcolor, layout) => ({
    ...layout,
    annotations: layout.annotations?.map(each => (each.name === "note" ? { ...each, bgcolor } : each)),
});

function template(plot, color = getComputedStyle(plot).color) {
    const { fontFamily } = getComputedStyle(plot);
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
    const size = { width: plot.clientWidth, height: plot.clientHeight };
    const tools = { ...TOOLS, displayModeBar: size.width > 400 && size.height > 160 && layout.dragmode !== false && "hover" };
    const draw = () => Plotly.react(plot, data, { ...withNotesOn(groundOf(plot), layout), ...size, template: template(plot) }, tools);
    // A drawing that begins before the last has ended can leave the chart blank.
    return (plot.drawing = Promise.resolve(plot.drawing).then(draw, draw));
}

const axesOf = (plot, panel) => ["x", "y"].map(letter => plot._fullLayout[`${letter}axis${panel ? panel + 1 : ""}`]);
