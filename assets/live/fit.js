// The main pictures share whatever height the window has left, once the words around them have theirs.

const LEAST_HEIGHT = 130, BOTTOM_MARGIN = 10, MOST_FOR_CAPTIONS = 66, MOST_FOR_A_SLIDER = 260;
const boxOf = selector => document.querySelector(selector)?.getBoundingClientRect();

// On a phone the first slider has to be in sight too, and on a wide screen the caption.
function roomToLeave(picture) {
    if (!isPhone()) return Math.min((boxOf(".st-key-page_reading")?.bottom || picture.bottom) - picture.bottom, MOST_FOR_CAPTIONS);
    const ends = [...document.querySelectorAll(".st-key-page_side :is([type=range], .st-key-shaped .live-plot)")].filter(each => each.offsetWidth && !each.closest("details:not([open])"));
    return Math.min(...ends.map(each => each.getBoundingClientRect().bottom - picture.bottom), MOST_FOR_A_SLIDER);
}

function byColumn(charts) {
    const columnOf = chart => chart.root.closest("[class*=st-key-main_]");
    return new Map(charts.map(chart => [columnOf(chart), charts.filter(each => columnOf(each) === columnOf(chart))]));
}

function fitPictures() {
    const main = chartsOnPage().filter(each => each.description?.is_main && each.plot.clientWidth);
    if (!main.length) return;
    const picture = boxOf(".st-key-page_picture");
    const isAbreast = !isPhone() && document.querySelector(".st-key-page_abreast");
    const stacks = isAbreast ? byColumn(main) : new Map([[null, main]]);
    for (const [column, stack] of stacks) {
        const total = measure => stack.reduce((sum, each) => sum + measure(each), 0);
        const words = (column?.getBoundingClientRect() ?? picture).height - total(each => each.plot.offsetHeight);
        const room = innerHeight - (picture.top - boxOf(":--main").top) - words - roomToLeave(picture) - BOTTOM_MARGIN;
        const own = each => each.description.figure.layout.height;
        for (const chart of stack) {
            const tallest = isPhone() ? 1.1 * chart.plot.clientWidth : 1.9 * own(chart);
            const least = Math.min(own(chart), stack.length > 1 ? LEAST_HEIGHT : 1.7 * LEAST_HEIGHT);
            chart.resize(Math.floor(Math.max(Math.min((room * own(chart)) / total(own), tallest), least)));
        }
    }
}

let nextFit;
const fitSoon = () => (nextFit ??= requestAnimationFrame(() => (nextFit = null) ?? fitPictures()));
const surroundings = new ResizeObserver(fitSoon);
addEventListener("resize", fitSoon);

function watchSurroundings() {
    for (const each of document.querySelectorAll(["head", "picture", "reading", "side"].map(name => `.st-key-page_${name}`))) {
        surroundings.observe(each);
    }
    fitSoon();
}
