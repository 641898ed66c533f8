// While a slider moves, ask the server for drafts of the charts in sight. One request is in flight at a time, and it
// is always for the latest values, so frames are dropped and never queued.

const RETRY_MILLISECONDS = 150;
const nextPaint = () => new Promise(resolve => requestAnimationFrame(() => setTimeout(resolve)));
const slidersOnPage = () => [...sliders.values()].filter(each => each.root.isConnected);

const drag = {
    get isMoving() {
        return slidersOnPage().some(each => each.isMoving);
    },

    moved() {
        if (!document.body.classList.contains("dragging")) this.begin();
        chartsOnPage().forEach(each => each.grips?.place());
        this.isDue = true;
        this.following ??= this.follow().finally(() => (this.following = null));
    },

    begin() {
        document.body.classList.add("dragging");
        this.isRefused = !slidersOnPage().some(each => each.description.is_live);
        const drawn = chartsOnPage().filter(each => each.drawn);
        const inSight = drawn.filter(each => each.shareInSight > 0.6);
        this.watched = inSight.length ? inSight : drawn.filter(each => each.shareInSight > 0);
        chartsOnPage().forEach(each => each.root.classList.toggle("behind", this.isRefused || !this.watched.includes(each)));
    },

    released() {
        if (this.isMoving) return;
        document.body.classList.remove("dragging");
        if (!slidersOnPage().some(each => each.isAhead)) this.finish();
    },

    // The page's run is over, so whatever a chart was last sent is final.
    finish() {
        if (!slidersOnPage().some(each => each.isAhead)) chartsOnPage().forEach(each => each.settle());
    },

    async request() {
        const link = new URLSearchParams(location.search);
        for (const each of slidersOnPage().filter(each => each.isAhead)) link.set(each.description.key, each.value);
        const query = new URLSearchParams({ route: this.route, link });
        for (const { description } of this.watched) query.append("chart", `${description.section}:${description.key}`);
        this.isDue = false;
        const response = await fetch(new URL(`frame?${query}`, import.meta.url)).catch(() => null);
        if (response?.status === 200) return response.json();
        if (response?.status === 503) {
            await new Promise(resolve => setTimeout(resolve, RETRY_MILLISECONDS * (1 + Math.random())));
            this.isDue = true;
        } else {
            this.isRefused = true;
            this.watched.forEach(each => each.root.classList.toggle("behind", this.isMoving));
        }
        return null;
    },

    // The server works on the next frame while this one is drawn.
    async follow() {
        const ask = () => (this.isDue && this.isMoving && !this.isRefused && this.watched.length ? this.request() : null);
        for (let coming = ask(); coming; coming ??= ask()) {
            const figures = await coming;
            coming = ask();
            if (!figures || !this.isMoving) continue;
            for (const chart of this.watched.filter(each => figures[each.description.key])) {
                await chart.showDraft(figures[chart.description.key]);
            }
            await nextPaint();
        }
    },
};
