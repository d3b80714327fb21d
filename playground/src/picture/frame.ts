// A pair of axes, and the way between values and pixels.

import type { Range } from '../answers';
import { svg } from '../dom';
import { brief } from '../words';

const margin = { left: 54, right: 14, top: 24, bottom: 38 };

/** Returns the range of some values, which is never a single point. */
export function rangeOf(values: Iterable<number>): Range {
  let lo = Infinity;
  let hi = -Infinity;
  for (const value of values) {
    lo = Math.min(lo, value);
    hi = Math.max(hi, value);
  }
  if (lo > hi) {
    return [-1, 1];
  }
  const isFlat = hi - lo <= Math.abs(lo) * 1e-12; // floats could not tell ticks apart
  const room = isFlat ? Math.abs(lo) || 1 : 0;
  return [lo - room, hi + room];
}

export function padded([lo, hi]: Range, share: number): Range {
  return [lo - share * (hi - lo), hi + share * (hi - lo)];
}

export class Axis {
  /** The distance between ticks: 1, 2 or 5 times a power of ten. */
  readonly step: number;

  constructor(
    readonly range: Range,
    readonly pixels: Range,
    tickRoom: number,
  ) {
    const least = (tickRoom * (range[1] - range[0])) / Math.abs(pixels[1] - pixels[0]);
    const power = 10 ** Math.floor(Math.log10(least));
    this.step = power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
  }

  pixel(value: number): number {
    const [lo, hi] = this.range;
    return this.pixels[0] + ((value - lo) / (hi - lo)) * (this.pixels[1] - this.pixels[0]);
  }

  value(pixel: number): number {
    const [lo, hi] = this.range;
    return lo + ((pixel - this.pixels[0]) / (this.pixels[1] - this.pixels[0])) * (hi - lo);
  }

  clamp(value: number): number {
    return Math.min(this.range[1], Math.max(this.range[0], value));
  }

  /** Returns a value with enough digits to tell it from one that is the given part of a step away. */
  text(value: number, part = 1): string {
    const digits = Math.ceil(Math.log10(Math.abs(value) / (this.step * part) + 1)) + 1;
    return brief(value, Math.min(17, digits));
  }

  ticks(): number[] {
    const first = Math.ceil(this.range[0] / this.step - 1e-9);
    const count = Math.floor(this.range[1] / this.step + 1e-9) - first + 1;
    return Array.from({ length: count }, (_, i) => (first + i) * this.step);
  }
}

export class Frame {
  readonly x: Axis;
  readonly y: Axis;

  constructor(
    readonly width: number,
    readonly height: number,
    xRange: Range,
    yRange: Range,
  ) {
    this.x = new Axis(xRange, [margin.left, width - margin.right], 56);
    this.y = new Axis(yRange, [height - margin.bottom, margin.top], 30);
  }

  /** Returns an image with the axes and their names, to draw into. */
  image(xName: string, yName: string, description: string): SVGSVGElement {
    const [left, right] = this.x.pixels;
    const [bottom, top] = this.y.pixels;
    const axes = svg('g', { 'class': 'axes', 'aria-hidden': 'true' });
    for (const tick of this.x.ticks()) {
      const x = this.x.pixel(tick);
      axes.append(svg('line', { x1: x, x2: x, y1: top, y2: bottom, class: tick === 0 ? 'zero' : '' }));
      axes.append(svg('text', { x, y: bottom + 16, class: x > right - 8 ? 'end' : 'middle' }, this.x.text(tick)));
    }
    for (const tick of this.y.ticks()) {
      const y = this.y.pixel(tick);
      axes.append(svg('line', { x1: left, x2: right, y1: y, y2: y, class: tick === 0 ? 'zero' : '' }));
      axes.append(svg('text', { x: left - 7, y: y + 4, class: 'end' }, this.y.text(tick)));
    }
    axes.append(svg('text', { x: (left + right) / 2, y: bottom + 33, class: 'middle name' }, xName));
    axes.append(svg('text', { x: left, y: top - 9, class: 'name' }, yName));
    return svg('svg', { 'width': this.width, 'height': this.height, 'role': 'group', 'aria-label': description }, axes);
  }

  /** Returns the data of a path through each run of points. */
  path(runs: (readonly [number, number, ...unknown[]])[][]): string {
    const point = ([x, y]: readonly [number, number, ...unknown[]]) =>
      `${this.x.pixel(x).toFixed(1)},${this.y.pixel(y).toFixed(1)}`;
    return runs.map((run) => `M${run.map(point).join('L')}`).join('');
  }

  /** Returns the mark of a witness. */
  witness(x: number, y: number): SVGElement {
    const centre = { cx: this.x.pixel(x), cy: this.y.pixel(y) };
    const isRight = centre.cx > this.width / 2;
    const isHigh = centre.cy < this.y.pixels[1] + 30;
    const label = {
      x: centre.cx + (isRight ? -12 : 12),
      y: centre.cy + (isHigh ? 22 : -12),
      class: isRight ? 'end' : '',
    };
    const marks = [svg('circle', { ...centre, r: 7 }), svg('text', label, 'witness')];
    return svg(
      'g',
      { 'class': 'witness', 'role': 'img', 'aria-label': `Witness at ${brief(x)}, ${brief(y)}` },
      ...marks,
    );
  }
}
