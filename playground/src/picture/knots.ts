// Handles on the knots of a curve, which the pointer and the keyboard move, add and remove.

import type { Row } from '../answers';
import { find, part, svg } from '../dom';
import type { Axis, Frame } from './frame';
import { arrows, pointed } from './probe';
import { valueOf } from './table';

/** A knot moves in these parts of the distance between ticks, which keeps its numbers short. */
const stepsPerTick = 10;

/** Returns the round number nearest to a value. */
function snapped(value: number, axis: Axis): string {
  const step = axis.step / stepsPerTick;
  return String(Number((Math.round(value / step) * step).toPrecision(15)));
}

/** Returns a coordinate after a move. One that hardly moved stays exactly as it was. */
function moved(text: string, by: number, axis: Axis): string {
  return Math.abs(by) < axis.step / stepsPerTick / 2 ? text : snapped(axis.clamp(valueOf(text) + by), axis);
}

/** A finger on a handle drags it, and does not scroll. Not every browser heeds touch-action inside an image. */
function keepPageStill(event: TouchEvent): void {
  event.preventDefault();
}

export class Knots {
  private rows: Row[] = [];
  private frame?: Frame;
  private selected = -1;
  private drag?: { row: Row; x: number; y: number };
  private readonly removal = find(HTMLButtonElement, '#remove-knot');

  /** The surface holds the image, and outlives it. onRelease follows the end of a drag. */
  constructor(
    private readonly surface: HTMLElement,
    private readonly onEdit: (rows: Row[]) => void,
    onRelease: () => void,
  ) {
    surface.addEventListener('pointermove', (event) => {
      this.follow(event);
    });
    surface.addEventListener('lostpointercapture', ({ target }) => {
      if (target === surface && this.drag) {
        this.drag = undefined;
        onRelease();
      }
    });
    part('#add-knot').addEventListener('click', () => {
      this.split(this.widestGap());
    });
    this.removal.addEventListener('click', () => {
      this.remove(this.selected);
    });
  }

  /** The frame of the drag that is under way. The axes must hold still until it ends. */
  get heldFrame(): Frame | undefined {
    return this.drag && this.frame;
  }

  draw(image: SVGSVGElement, frame: Frame, rows: Row[]): void {
    this.rows = rows;
    this.frame = frame;
    image.append(...rows.map((row, i) => this.handle(row, i, frame)));
    image.addEventListener('dblclick', (event) => {
      const [x, y] = pointed(event, image, frame);
      this.insert([snapped(x, frame.x), snapped(y, frame.y)]);
    });
    this.select(this.selected, image);
  }

  private handle(row: Row, i: number, frame: Frame): SVGElement {
    const centre = { cx: frame.x.pixel(valueOf(row[0])), cy: frame.y.pixel(valueOf(row[1])) };
    const label = `Knot ${i + 1} at ${row[0]}, ${row[1]}. Arrow keys move it, Enter adds one, Delete removes it.`;
    const handle = svg(
      'g',
      { 'class': 'knot', 'tabindex': 0, 'role': 'button', 'aria-label': label, 'data-key': `knot${i}` },
      svg('circle', { ...centre, r: 16, class: 'reach' }),
      svg('circle', { ...centre, r: this.rows.length > 20 ? 3.5 : 6, class: 'dot' }),
    );
    handle.addEventListener('focus', () => {
      this.select(i);
    });
    handle.addEventListener('pointerdown', (event) => {
      this.select(i);
      this.drag = { row, x: event.clientX, y: event.clientY };
      this.surface.setPointerCapture(event.pointerId);
    });
    handle.addEventListener('touchstart', keepPageStill, { passive: false });
    handle.addEventListener('keydown', (event) => {
      if (this.press(event.key, i, frame)) {
        event.preventDefault();
      }
    });
    return handle;
  }

  private select(i: number, within: Element = this.surface): void {
    this.selected = i;
    this.removal.disabled = this.rows.length <= 2 || !this.rows[i];
    within.querySelectorAll('.knot').forEach((handle, k) => handle.classList.toggle('selected', k === i));
  }

  /** Acts on a key, and reports whether it is one of ours. */
  private press(key: string, i: number, { x, y }: Frame): boolean {
    const row = this.rows[i];
    const arrow = arrows[key];
    if (row && arrow) {
      this.move(i, [
        moved(row[0], (arrow[0] * x.step) / stepsPerTick, x),
        moved(row[1], (arrow[1] * y.step) / stepsPerTick, y),
      ]);
    } else if (key === 'Delete' || key === 'Backspace') {
      this.remove(i);
    } else if (key === 'Enter') {
      this.split(Math.min(i, this.rows.length - 2));
    } else {
      return false;
    }
    return true;
  }

  /** Goes by how far the pointer has moved, because the page may shift under it as the report changes. */
  private follow({ clientX, clientY }: PointerEvent): void {
    if (this.drag && this.frame) {
      const { x, y } = this.frame;
      const across = x.value(clientX) - x.value(this.drag.x);
      const up = y.value(clientY) - y.value(this.drag.y);
      this.move(this.selected, [moved(this.drag.row[0], across, x), moved(this.drag.row[1], up, y)]);
    }
  }

  /** Moves a knot, but not past its neighbours. */
  private move(i: number, [x, y]: Row): void {
    const [before, now, after] = [this.rows[i - 1], this.rows[i], this.rows[i + 1]];
    const fits = (!before || valueOf(before[0]) < valueOf(x)) && (!after || valueOf(x) < valueOf(after[0]));
    if (now && ((fits && x !== now[0]) || y !== now[1])) {
      this.edit(this.rows.with(i, [fits ? x : now[0], y]), i);
    }
  }

  private insert(row: Row): void {
    const x = valueOf(row[0]);
    if (this.rows.every(([other]) => valueOf(other) !== x)) {
      const at = this.rows.filter(([other]) => valueOf(other) < x).length;
      this.edit(this.rows.toSpliced(at, 0, row), at);
    }
  }

  private widestGap(): number {
    const xs = this.rows.map(([x]) => valueOf(x));
    const gaps = xs.slice(1).map((x, i) => x - (xs[i] ?? x));
    return gaps.indexOf(Math.max(...gaps));
  }

  /** Adds a knot halfway between one and the next. */
  private split(i: number): void {
    const [left, right] = this.rows.slice(i);
    if (left && right) {
      const middle = (k: 0 | 1) => String(Number(((valueOf(left[k]) + valueOf(right[k])) / 2).toPrecision(15)));
      this.insert([middle(0), middle(1)]);
    }
  }

  private remove(i: number): void {
    if (this.rows.length > 2 && this.rows[i]) {
      this.edit(this.rows.toSpliced(i, 1), Math.min(i, this.rows.length - 2));
    }
  }

  private edit(rows: Row[], selected: number): void {
    const hadFocus = this.surface.contains(document.activeElement);
    this.rows = rows;
    this.onEdit(rows);
    this.select(selected);
    if (hadFocus) {
      this.surface.querySelector<SVGElement>('.knot.selected')?.focus({ preventScroll: true });
    }
  }
}
