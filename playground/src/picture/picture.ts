// The picture of the results: it chooses the images for a scene, and turns moved knots into a table.

import type { Layers, Row, Scene } from '../answers';
import { find, html, part, refill } from '../dom';
import { noReadFlags } from '../state';
import type { State, Store } from '../state';
import { plural } from '../words';
import { curveFrame, drawCurves, drawGap } from './curve';
import { drawHinges } from './hinges';
import { Knots } from './knots';
import { drawMaps } from './map';
import { lightNeuronsUnderPointer } from './neurons';
import { rowsOf, tableText } from './table';

function namesOf({ options }: State): string[] {
  return options.task === 'verify' ? ['first', 'second'] : ['function', 'network'];
}

function captionOf(scene: Scene, names: string[]): (string | HTMLElement)[] {
  const graphs = scene.graphs.filter((graph) => graph !== undefined);
  const keys = graphs.map(({ sampled, pieces }, i) => {
    const count = sampled ? 'drawn from samples' : plural(pieces?.length ?? 0, 'piece');
    const swatch = graphs.length > 1 && scene.inputs.length === 1 ? `key graph${i}` : '';
    return html('span', { class: swatch }, graphs.length > 1 ? `${names[i] ?? ''}: ${count}` : count);
  });
  return scene.held ? [...keys, html('span', {}, `a slice at ${scene.held}`)] : keys;
}

export class Picture {
  private readonly surface = part('#images');
  private readonly readout = part('#readout');
  private readonly undo = part('#undo-knots');
  private readonly knots: Knots;
  private shown?: { state: State; scene: Scene; layers: Layers | null };
  /** The state before the knots were first moved, and the table that moving them last gave. */
  private edits?: { before: State; table: string };
  private width = 0;

  constructor(private readonly store: Store) {
    const draw = () => {
      this.draw();
    };
    this.knots = new Knots(this.surface, this.edit.bind(this), draw);
    lightNeuronsUnderPointer(part('#results'));
    new ResizeObserver(() => {
      if (this.surface.clientWidth !== this.width) {
        requestAnimationFrame(draw);
      }
    }).observe(this.surface);
    this.undo.addEventListener('click', () => {
      store.change(this.edits?.before ?? {});
    });
    store.listen(({ first }) => {
      if (first.kind !== 'table' || first.table !== this.edits?.table) {
        this.edits = undefined;
      }
      this.undo.hidden = !this.edits;
    });
  }

  /** Shows the scene of a state, or the reason why it has none. */
  show(state: State, scene: Scene | string, layers: Layers | null): void {
    const outputs = typeof scene === 'string' ? [] : scene.outputs;
    const list = find(HTMLSelectElement, '[name=output]');
    list.replaceChildren(...outputs.map((name, i) => new Option(name, String(i))));
    part('#outputs').hidden = outputs.length < 2;
    part('#picture').hidden = state.options.task === 'check';
    if (typeof scene === 'string') {
      this.shown = undefined;
      this.surface.replaceChildren(html('p', { class: 'hint' }, `There is no picture: ${scene}.`));
      part('#caption').replaceChildren();
      part('#more-images').replaceChildren();
      part('#knot-tools').hidden = true;
      this.readout.hidden = true;
      return;
    }
    this.shown = { state, scene, layers };
    list.value = String(scene.output);
    part('#caption').replaceChildren(...captionOf(scene, namesOf(state)));
    this.readout.hidden = false;
    this.readout.textContent = 'Point at the picture to see the law there.';
    this.draw();
  }

  private draw(): void {
    this.width = this.surface.clientWidth;
    if (!this.shown || this.width === 0) {
      return;
    }
    const { state, scene, layers } = this.shown;
    const names = namesOf(state);
    const report = (text: string) => {
      this.readout.textContent = text;
    };
    const rows = this.editableRows();
    part('#knot-tools').hidden = !rows;
    if (scene.inputs.length === 2) {
      refill(this.surface, ...drawMaps(scene, this.width, names, report));
      part('#more-images').replaceChildren();
      return;
    }
    const frame = this.knots.heldFrame ?? curveFrame(scene, this.width);
    const curves = drawCurves(scene, frame, names, report);
    if (rows) {
      this.knots.draw(curves, frame, rows);
    }
    refill(this.surface, curves);
    const gap = drawGap(scene, this.width, frame.x.range, names);
    const hinges = layers && drawHinges(scene, layers, this.width, frame.x.range);
    part('#more-images').replaceChildren(...[gap, hinges].filter((image) => image !== null));
  }

  /** Returns the knots that can be moved: those of the function or, if that has too many, of its network. */
  private editableRows(): Row[] | null {
    if (!this.shown) {
      return null;
    }
    const { state, scene } = this.shown;
    if (state.options.task !== 'compile' || scene.inputs.length > 1 || scene.outputs.length > 1) {
      return null;
    }
    const own = this.edits ? rowsOf(this.store.state.first) : state.options.domain ? null : rowsOf(state.first);
    return own ?? scene.graphs[0].points ?? scene.graphs[1]?.points ?? null;
  }

  private edit(rows: Row[]): void {
    if (!this.shown) {
      return;
    }
    const { scene } = this.shown;
    const table = tableText([scene.inputs[0], scene.outputs[0] ?? ''], rows);
    // The knots of a network are approximate already.
    const exact = scene.graphs[0].points ? {} : { 'max-error': '', 'max-knots': '', 'side': '', 'keep': '' };
    this.edits = { before: this.edits?.before ?? this.store.state, table };
    this.store.change({
      first: { ...noReadFlags, kind: 'table', table },
      options: { domain: '', assume: '', ...exact },
    });
    this.draw();
  }
}
