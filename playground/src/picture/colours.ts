// The colours of values in a map.

/** The lightness rises evenly, so the scale reads without colour vision, and ends where white borders still show. */
const stops = [
  [45, 38, 96],
  [44, 88, 154],
  [42, 142, 160],
  [104, 180, 135],
  [226, 200, 104],
] as const;

/** Returns the colour of a share from 0 to 1. */
export function colourAt(share: number): string {
  const position = Math.min(1, Math.max(0, share)) * (stops.length - 1);
  const low = stops[Math.floor(position)] ?? stops[0];
  const high = stops[Math.ceil(position)] ?? low;
  const channels = ([0, 1, 2] as const).map((c) => Math.round(low[c] + (position % 1) * (high[c] - low[c])));
  return `rgb(${channels.join(' ')})`;
}

/** Returns the whole scale as a background. */
export function colourBar(): string {
  return `linear-gradient(to right, ${stops.map((stop) => `rgb(${stop.join(' ')})`).join(', ')})`;
}
