// While a slider moves, show the nearest draft that has come, and ask the server for the one under the hand. A request
// that is not needed for that works ahead along the slider. None is ever queued.

const RETRY_MILLISECONDS = 150;
const NEAR = 0.04; // of a slider's length
const nextPaint = () => new Promise(resolve => requestAnimationFrame(() => setTimeout(resolve)));
const slidersOnPage = () => [...sliders.values()].filter(each => each.root.isConnected);

const drag = {
    asking: new Map(),

    get isMoving() {
        return slidersOnPage().some(each => each.isMoving);
    },

    moved(slider) {
        if (!document.body.classList.contains("dragging")) this.begin();
        chartsOnPage().forEach(each => each.grips?.place());
        if (!this.held.includes(slider)) this.held.push(slider);
        // A ring moves two sliders at once, so both are heard first.
        queueMicrotask(() => this.follow());
    },

    begin() {
        document.body.classList.add("dragging");
        Object.assign(this, { held: [], shown: null, latest: null });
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
        this.follow();
        this.warmUp();
    },

    // The workers get ready for this page only once it is drawn, since they would slow that down.
    async warmUp() {
        if (this.isShared) return;
        await plotlyLoaded;
        await nextPaint();
        await Promise.allSettled(chartsOnPage().map(each => each.plot.drawing));
        const isLive = slidersOnPage().some(each => each.description.is_live);
        const charts = chartsOnPage().filter(each => isLive && each.description && each.shareInSight > 0.6);
        const warmed = charts.length ? this.route : null;
        if (this.warmed === warmed) return;
        this.warmed = warmed;
        const query = this.queryFor(location.search.slice(1), charts);
        fetch(new URL(`warm-up?${query}`, import.meta.url), { method: "POST" }).catch(() => null);
    },

    queryFor(link, charts) {
        const query = new URLSearchParams({ route: this.route, link });
        for (const { description } of charts) query.append("chart", `${description.section}:${description.key}`);
        return String(query);
    },

    get track() {
        const link = new URLSearchParams(location.search);
        for (const each of slidersOnPage().filter(each => each.isAhead)) link.set(each.description.key, each.value);
        for (const each of this.held) link.set(each.description.key, "");
        link.sort();
        return this.queryFor(link, this.watched);
    },

    placeOf(values) {
        return this.held.map((slider, index) => slider.shareOf(values[index]));
    },

    follow() {
        if (this.isRefused || !this.watched?.length || !this.held.every(each => each.root.isConnected)) return;
        // After the hand lets go, the page's own run comes first. A room's server has no time to spare then.
        if (this.isMoving) this.followed = this.track;
        else if (this.isShared || slidersOnPage().some(each => each.isAhead) || this.followed !== this.track) return;
        for (let values; this.asking.size < this.lanes && (values = this.next(this.followed)); ) {
            this.ask(this.followed, values);
        }
        this.painting ??= this.paint().finally(() => (this.painting = null));
    },

    // The hand's own values, or else the stop that it will come to next. Once it has let go, the stop that is furthest
    // from any picture, with a leaning towards the hand.
    next(track) {
        const [hand, kept, [slider]] = [this.held.map(each => each.value), pictures.on(track), this.held];
        const isMissing = values => !kept.has(String(values)) && !this.asking.has(track + values);
        if (this.isMoving && isMissing(hand)) return hand;
        if (this.held.length > 1 || !pictures.hasRoomOn(track) || (this.isMoving && this.asking.size)) return null;
        const known = [...kept.values(), ...this.asking.values()].map(each => each.place[0]);
        const [here] = this.placeOf(hand);
        const nearness = share => -Math.abs(share - here) * (Math.sign(share - here) === slider.heading ? 1 : 20);
        const novelty = share => Math.min(1, ...known.map(each => Math.abs(each - share))) / (1 + 4 * Math.abs(share - here));
        const worth = this.isMoving ? nearness : novelty;
        const missing = slider.stops.filter(each => isMissing([each])).map(each => [worth(slider.shareOf(each)), each]);
        return missing.length ? [missing.reduce((best, each) => (each[0] > best[0] ? each : best))[1]] : null;
    },

    async ask(track, values) {
        const [query, place, isWanted] = [new URLSearchParams(track), this.placeOf(values), this.held.every((each, at) => each.value === values[at])];
        const link = new URLSearchParams(query.get("link"));
        this.held.forEach((each, index) => link.set(each.description.key, values[index]));
        query.set("link", link);
        this.asking.set(track + values, { place });
        const response = await fetch(new URL(`frame?${query}`, import.meta.url)).catch(() => null);
        const text = response?.status === 200 && (await response.text().catch(() => ""));
        if (response?.status === 503) {
            if (this.isMoving && !this.shown) this.watched.forEach(each => each.root.classList.add("behind"));
            await new Promise(resolve => setTimeout(resolve, RETRY_MILLISECONDS * (1 + Math.random())));
        } else if (text) {
            const picture = { track, place, figures: JSON.parse(text), size: text.length };
            pictures.keep(track, values, picture);
            if (isWanted) this.latest = picture;
        } else if (track === this.followed) {
            // One end of a slider may be too slow to draft, and the rest quick enough.
            if (!isWanted && response) pictures.keep(track, values, { track, place, size: 0 });
            this.isRefused = isWanted || !response;
            this.watched.forEach(each => each.root.classList.toggle("behind", this.isRefused && this.isMoving));
        }
        this.asking.delete(track + values);
        this.follow();
    },

    async paint() {
        while (this.isMoving && !this.isRefused) {
            const hand = this.placeOf(this.held.map(each => each.value));
            const nearest = pictures.nearest(this.followed, hand);
            const gap = picture => (picture?.track === this.followed ? distance(picture.place, hand) : Infinity);
            // A picture that is far from the hand is shown only if it is the nearest that the hand itself has called for.
            if (!nearest || nearest === this.shown || gap(nearest) > (this.latest ? gap(this.latest) : NEAR)) return;
            this.shown = nearest;
            for (const chart of this.watched) {
                const figure = nearest.figures?.[chart.description.key];
                chart.root.classList.toggle("behind", !nearest.figures);
                if (figure) await chart.showDraft(figure);
            }
            await nextPaint();
        }
    },
};
