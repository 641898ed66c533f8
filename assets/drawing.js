// Streamlit hands each new chart to Plotly and then a copy with its width filled in, which Plotly would draw again.
if (!window.sparsecoreDrawing) {
    window.sparsecoreDrawing = true;
    const given = new WeakMap();
    // Plotly hangs each decoded array on its description, under a private name.
    const isPrivate = name => name.startsWith("_");
    const isNested = value => typeof value === "object" && value !== null;
    const holds = (one, other) => Object.keys(one).every(name => isPrivate(name) || name in other);
    const same = (one, other) =>
        one === other ||
        (isNested(one) && isNested(other) && holds(other, one) &&
            Object.keys(one).every(name => isPrivate(name) || same(one[name], other[name])));
    const isDrawn = (plot, figure, { config, layout }) =>
        figure.config === config &&
        figure.layout?.width === plot._fullLayout?.width &&
        same(figure.data, plot.data) &&
        [plot.layout, layout].some(each => same({ ...figure.layout, width: 0 }, { ...each, width: 0 }));

    const drawingOnce = plotly => {
        const react = plotly.react;
        plotly.react = (plot, figure, ...rest) => {
            const last = given.get(plot);
            // Plotly writes its axis ranges into the layout, and the first copy may have been taken before it did.
            given.set(plot, { config: figure.config, layout: last ? null : structuredClone(figure.layout) });
            if (last && isDrawn(plot, figure, last)) {
                // Streamlit reads the layout back, and would go on sending the width if it were missing.
                plot.layout.width = figure.layout.width;
                return Promise.resolve(plot);
            }
            return react(plot, figure, ...rest);
        };
        return plotly;
    };

    // Streamlit loads Plotly with the first chart.
    let plotly = window.Plotly && drawingOnce(window.Plotly);
    Object.defineProperty(window, "Plotly", { get: () => plotly, set: loaded => { plotly = drawingOnce(loaded); } });
}
