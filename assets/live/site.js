// An exported exhibit: sliders that stop at precomputed values, and a chart and a caption for every combination.

const drag = { isMoving: false };
const plotlyLoaded = true;

// Parts that many frames share are stored once, and referred to by number.
function unpacked(value, pool) {
    if (Array.isArray(value)) return value.map(each => unpacked(each, pool));
    if (value === null || typeof value !== "object") return value;
    if ("$" in value) return unpacked(pool[value.$], pool);
    return Object.fromEntries(Object.entries(value).map(([key, each]) => [key, unpacked(each, pool)]));
}

function exhibit(root, { sliders, frames, pool }) {
    const [controls, stage] = ["controls", "stage"].map(className => root.appendChild(element("div", { className })));
    const places = new Map();
    const ranges = sliders.map(({ label, values, start }) => {
        const range = element("input", { type: "range", min: 0, max: values.length - 1, ariaLabel: label, oninput: show });
        range.value = values.indexOf(start);
        range.readout = element("output");
        const offer = element("small", { textContent: `On offer: ${values.join(", ")}` });
        controls.append(element("label", {}, element("span", {}, `${label}: `, range.readout), range, offer));
        return range;
    });

    function show() {
        ranges.forEach((range, index) => (range.readout.textContent = range.ariaValueText = sliders[index].values[range.value]));
        const parts = unpacked(frames[ranges.map(range => range.value).join()], pool);
        for (const { key, figure } of parts.filter(each => !places.has(each.key))) {
            const place = stage.appendChild(element("div"));
            places.set(key, { place, chart: figure && new Chart(place), words: place.appendChild(element("div", { className: "caption" })) });
        }
        for (const [key, { place, chart, words }] of places) {
            const part = parts.find(each => each.key === key);
            place.hidden = !part;
            if (part) chart?.show(part);
            words.innerHTML = part?.html ?? "";
        }
    }
    show();
}

for (const data of document.querySelectorAll("script.exhibit")) exhibit(data.parentElement, JSON.parse(data.textContent));

for (const step of document.querySelectorAll(".lesson-step")) {
    for (const choice of step.querySelectorAll("button[data-verdict]")) {
        choice.disabled = false;
        choice.onclick = () => {
            step.querySelector(".verdict").textContent = choice.dataset.verdict;
            step.querySelector(".choices").hidden = true;
            step.querySelector(".result").hidden = false;
        };
    }
}

matchMedia("(prefers-color-scheme: dark)").onchange = () => chartsOnPage().forEach(each => each.refresh());
