// A piece of a function of two inputs, as a convex polygon in pixels with a plane above it.

import type { Piece, Range } from '../answers';
import { colourAt } from './colours';
import type { Frame } from './frame';

interface Vertex {
  x: number;
  y: number;
  value: number;
}

/** A gradient has so many steps. They follow the bends of the colour scale closely enough. */
const gradientSteps = 8;

/** Returns twice the signed area of a triangle. */
function cross(a: Vertex, b: Vertex, c: { x: number; y: number }): number {
  return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
}

export class Facet {
  private readonly vertices: Vertex[];
  private readonly lowest: Vertex;
  /** The change of the value for each pixel. */
  private readonly slope = { x: 0, y: 0 };

  constructor(
    readonly piece: Piece,
    frame: Frame,
  ) {
    this.vertices = piece.corners.map(([x, y, value = 0]) => ({ x: frame.x.pixel(x), y: frame.y.pixel(y), value }));
    this.lowest = this.vertices.reduce((a, b) => (b.value < a.value ? b : a));
    // The largest triangle of the fan gives the plane most accurately.
    const a = this.lowest;
    let largest = 0;
    for (const [b, c] of this.edges()) {
      const area = cross(a, b, c);
      if (Math.abs(area) > largest) {
        largest = Math.abs(area);
        this.slope.x = ((b.value - a.value) * (c.y - a.y) - (c.value - a.value) * (b.y - a.y)) / area;
        this.slope.y = ((c.value - a.value) * (b.x - a.x) - (b.value - a.value) * (c.x - a.x)) / area;
      }
    }
  }

  private edges(): [Vertex, Vertex][] {
    return this.vertices.map((vertex, i) => [vertex, this.vertices[(i + 1) % this.vertices.length] ?? vertex]);
  }

  /** The corners go counterclockwise, which in pixels, with y downwards, makes every area negative. */
  contains(x: number, y: number): boolean {
    return this.edges().every(([a, b]) => cross(a, b, { x, y }) <= 1e-6);
  }

  valueAt(x: number, y: number): number {
    return this.lowest.value + this.slope.x * (x - this.lowest.x) + this.slope.y * (y - this.lowest.y);
  }

  /** Returns the data of a path around the facet. */
  outline(): string {
    return `M${this.vertices.map(({ x, y }) => `${x},${y}`).join('L')}Z`;
  }

  /** Returns the paint that shows the values, where the colour scale spans the given range. */
  paint(context: CanvasRenderingContext2D, [lo, hi]: Range): string | CanvasGradient {
    const { lowest, slope } = this;
    const rise = Math.max(...this.vertices.map(({ value }) => value)) - lowest.value;
    const colour = (share: number) => colourAt((lowest.value + share * rise - lo) / (hi - lo));
    const length = rise / (slope.x ** 2 + slope.y ** 2);
    if (rise < (hi - lo) / 256 || !Number.isFinite(length)) {
      // a screen shows no finer shades
      return colour(0.5);
    }
    const gradient = context.createLinearGradient(
      lowest.x,
      lowest.y,
      lowest.x + length * slope.x,
      lowest.y + length * slope.y,
    );
    for (let step = 0; step <= gradientSteps; step++) {
      gradient.addColorStop(step / gradientSteps, colour(step / gradientSteps));
    }
    return gradient;
  }
}
