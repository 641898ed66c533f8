// Plotly draws in the browser, so a picture is saved there too, through the chart's own camera button.
window.sparsecoreSaving ??= document.addEventListener("click", event => {
    const { chart, format, copyLink } = event.target.dataset;
    if (copyLink !== undefined) {
        // The clipboard is closed to pages served over plain HTTP, as a shared app is.
        const show = () => window.prompt("Copy this link:", location.href);
        if (navigator.clipboard) navigator.clipboard.writeText(location.href).then(() => { event.target.textContent = "Copied"; }, show);
        else show();
    } else if (chart) {
        const plot = document.querySelector(`.st-key-${chart} .js-plotly-plot`);
        plot._context.toImageButtonOptions = { format, filename: chart, scale: format === "png" ? 2 : 1 };
        plot.querySelector(".modebar-btn[data-title^=Download]").click();
    }
}) ?? true;
