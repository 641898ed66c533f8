// One action is one entry in the browser's history. Streamlit writes the address once for each parameter that
// changes, and again as it leaves a page, so the first write after a gesture adds an entry and the rest replace it.

const [addEntry, replaceEntry] = [history.pushState.bind(history), history.replaceState.bind(history)];
let isNewAction = false;

for (const gesture of ["pointerdown", "keydown", "change"]) {
    addEventListener(gesture, () => (isNewAction = true), { capture: true });
}
addEventListener("popstate", () => (isNewAction = false), { capture: true });

history.pushState = history.replaceState = (state, title, address) => {
    const isNewEntry = isNewAction && new URL(address ?? "", location.href).href !== location.href;
    (isNewEntry ? addEntry : replaceEntry)(state, title, address);
    isNewAction &&= !isNewEntry;
};
