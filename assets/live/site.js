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

function control({ label, values, start, is_list }, onChange) {
    const input = is_list
        ? element("select", {}, ...values.map((each, place) => new Option(each, place)))
        : element("input", { type: "range", min: 0, max: values.length - 1 });
    const readout = element("output", { hidden: Boolean(is_list) });
    const mark = () => (readout.textContent = input.ariaValueText = values[input.value]);
    Object.assign(input, { value: start, ariaLabel: label, oninput: () => [mark(), onChange()] });
    mark();
    const offer = is_list ? [] : [element("small", { textContent: `On offer: ${values.join(", ")}` })];
    return { input, root: element("label", {}, element("span", {}, `${label} `, readout), input, ...offer) };
}

function exhibit(root, { sliders, frames, pool }) {
    const [stage, side] = ["stage", "controls"].map(className => root.appendChild(element("div", { className })));
    const [places, controls] = [new Map(), sliders.map(each => control(each, show))];
    side.append(...controls.map(each => each.root));
    root.classList.toggle("has-controls", controls.length > 0);

    function show() {
        const parts = unpacked(frames[controls.map(each => each.input.value).join()], pool);
        for (const { key, figure, is_warning } of parts.filter(each => !places.has(each.key))) {
            const answer = element("div", { className: is_warning ? "warning" : "answer" });
            const place = element("div", {}, answer);
            stage[is_warning ? "prepend" : "append"](place);
            places.set(key, { place, answer, chart: figure && new Chart(place), words: place.appendChild(element("div", { className: "caption" })) });
        }
        for (const [key, { place, answer, chart, words }] of places) {
            const part = parts.find(each => each.key === key);
            place.hidden = !part;
            if (part) chart?.show(part);
            answer.innerHTML = part?.answer ?? "";
            words.innerHTML = part?.html ?? "";
        }
    }
    show();
}

for (const data of document.querySelectorAll("script.exhibit")) exhibit(data.parentElement, JSON.parse(data.textContent));

for (const step of document.querySelectorAll(".lesson-step")) {
    const choices = step.querySelectorAll(".choices button");
    for (const choice of choices) {
        choice.disabled = false;
        choice.onclick = () => {
            const isRight = choice.dataset.isRight === "true";
            step.querySelector(".verdict").textContent = isRight ? "✓ As you predicted." : `✗ You predicted “${choice.textContent}”.`;
            step.classList.add(isRight ? "right" : "wrong");
            choice.classList.add("chosen");
            choices.forEach(each => (each.disabled = true));
            step.querySelector(".result").hidden = false;
        };
    }
}

matchMedia("(prefers-color-scheme: dark)").onchange = () => chartsOnPage().forEach(each => each.refresh());
