// The drafts that have come so far, by track. A track is a link with its moving sliders left open, and the charts asked
// for. A picture's place is how far along each of those sliders it lies.

const MOST_CHARACTERS = 60e6;
const distance = (one, other) => Math.hypot(...one.map((each, index) => each - other[index]));

const pictures = {
    tracks: new Map(),
    size: 0,

    // The track in use comes last, so the oldest are the first to go.
    on(track) {
        const kept = this.tracks.get(track) ?? new Map();
        this.tracks.delete(track);
        this.tracks.set(track, kept);
        return kept;
    },

    keep(track, values, picture) {
        this.on(track).set(String(values), picture);
        this.size += picture.size;
        for (const [name, kept] of this.tracks) {
            for (const [key, { size }] of kept) {
                if (this.size <= MOST_CHARACTERS) return;
                this.size -= size;
                kept.delete(key);
            }
            this.tracks.delete(name);
        }
    },

    hasRoomOn(track) {
        return [...this.on(track).values()].reduce((total, each) => total + each.size, 0) < 0.8 * MOST_CHARACTERS;
    },

    nearest(track, place) {
        const gap = picture => (picture ? distance(picture.place, place) : Infinity);
        return [...this.on(track).values()].reduce((best, each) => (gap(each) < gap(best) ? each : best), null);
    },
};
