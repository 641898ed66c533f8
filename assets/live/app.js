// What the app's components call. Streamlit calls a component again, with the same parent, whenever its data change.

// Sliders work, and charts hold their places, while it loads.
const plotlyLoaded = new Promise((onload, onerror) => {
    document.head.append(element("script", { src: new URL("plotly.js", import.meta.url), onload, onerror }));
});

export function chart({ parentElement, data, setTriggerValue }) {
    const shown = (parentElement.chart ??= new Chart(parentElement));
    shown.onClick = item => item === undefined || setTriggerValue("clicked", item);
    const text = new TextDecoder().decode(data);
    if (shown.text !== text) shown.show(JSON.parse((shown.text = text)));
    watchSurroundings();
}

export function slider({ parentElement, data, setStateValue }) {
    const shown = (parentElement.slider ??= new Slider(parentElement));
    shown.commit = moved => setStateValue("moved", moved);
    shown.show(data);
    chartsOnPage().forEach(each => each.grips?.place());
}

export function began({ data }) {
    Object.assign(drag, { route: data.route, isShared: data.is_shared, lanes: data.is_shared ? 1 : data.workers });
}

let hasUpload = false;

export function ended({ data }) {
    hasUpload = data.has_upload;
    watchSurroundings();
    // The charts of the same run may be handed over a moment later.
    setTimeout(() => drag.finish(), 50);
}

// A change of theme changes the class of the app's root.
new MutationObserver(() => chartsOnPage().forEach(each => each.refresh())).observe(document.querySelector(":--app"), {
    attributeFilter: ["class"],
});

document.addEventListener("click", ({ target }) => {
    const { chart, format, copyLink } = target.dataset;
    if (chart) chartsOnPage().find(each => each.description.key === chart).save(format);
    if (copyLink === undefined) return;
    // The clipboard is closed to pages served over plain HTTP, as a shared app is.
    const ask = () => window.prompt("Copy this link:", location.href);
    const confirm = () => {
        target.dataset.label ??= target.textContent;
        target.textContent = hasUpload ? "Copied, without your file" : "Copied";
        setTimeout(() => (target.textContent = target.dataset.label), 1500);
    };
    if (navigator.clipboard) navigator.clipboard.writeText(location.href).then(confirm, ask);
    else ask();
});
