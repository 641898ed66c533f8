// A term of art is a link to #term, whose title is its glossary entry. This shows that on hover, focus or tap.

const entry = element("div", { className: "live-entry", id: "glossary-entry", role: "tooltip", hidden: true });
document.body.append(entry);

function showEntry(term) {
    entry.hidden = !term;
    if (!term) return;
    // The browser would show a title too, a second later.
    if (term.title) [term.dataset.meaning, term.title] = [term.title, ""];
    entry.textContent = term.dataset.meaning;
    term.setAttribute("aria-describedby", entry.id);
    const { left, top, bottom } = term.getBoundingClientRect();
    const isLow = bottom + entry.offsetHeight + 12 > innerHeight;
    entry.style.left = `${Math.max(Math.min(left, innerWidth - entry.offsetWidth - 8), 8)}px`;
    entry.style.top = `${isLow ? top - entry.offsetHeight - 6 : bottom + 6}px`;
}

for (const gesture of ["pointerover", "focusin", "click"]) {
    addEventListener(gesture, event => {
        const term = event.target.closest?.('a[href="#term"]');
        if (term && gesture === "click") event.preventDefault();
        showEntry(term);
    }, { capture: true });
}
addEventListener("keydown", ({ key }) => key === "Escape" && showEntry(null));
addEventListener("scroll", () => showEntry(document.activeElement.closest('a[href="#term"]')), { capture: true, passive: true });
