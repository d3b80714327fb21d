// The network, as a diagram and as equations.

import type { Layers, Report, Unit } from '../answers';
import { html, part, svg } from '../dom';
import { neuronClass } from '../picture/neurons';
import { plural } from '../words';

/** A wider layer shows its first units and a count. */
const maxRows = 10;
const rowHeight = 26;
const columnWidth = 76;
const radius = 8;
const margin = 40;

function diagram(widths: number[], layers: Layers | null): SVGElement {
  const rows = Math.min(maxRows, Math.max(...widths));
  const x = (layer: number) => margin + layer * columnWidth;
  const y = (layer: number, i: number) => (i + 0.6 + (rows - Math.min(maxRows, widths[layer] ?? 0)) / 2) * rowHeight;
  const isShown = (layer: number, i: number) => (widths[layer] ?? 0) <= maxRows || i < maxRows - 1;
  const edges: SVGElement[] = [];
  const nodes: SVGElement[] = [];
  widths.forEach((width, layer) => {
    const isHidden = layer > 0 && layer < widths.length - 1;
    for (let i = 0; i < width && isShown(layer, i); i++) {
      const unit = layers?.[layer]?.[i];
      for (const { from, weight } of unit?.weights?.filter((edge) => isShown(layer - 1, edge.from)) ?? []) {
        const ends = { x1: x(layer - 1), y1: y(layer - 1, from), x2: x(layer), y2: y(layer, i) };
        edges.push(svg('line', { ...ends, class: weight < 0 ? 'edge negative' : 'edge' }));
      }
      const marks = isHidden ? neuronClass(layer, i) : { class: 'terminal' };
      nodes.push(
        svg('circle', { cx: x(layer), cy: y(layer, i), r: radius, ...marks }, svg('title', {}, unit?.name ?? '')),
      );
    }
    if (width > maxRows) {
      nodes.push(svg('text', { x: x(layer), y: y(layer, maxRows - 1) + 4 }, `+${width - maxRows + 1}`));
    }
    const noun = layer === 0 ? 'input' : isHidden ? 'neuron' : 'output';
    nodes.push(svg('text', { x: x(layer), y: (rows + 0.8) * rowHeight }, plural(width, noun)));
  });
  const size = { width: x(widths.length - 1) + margin, height: (rows + 1) * rowHeight };
  return svg(
    'svg',
    { ...size, 'role': 'img', 'aria-label': `Layers of ${widths.join(', ')} units` },
    ...edges,
    ...nodes,
  );
}

function equations(layers: Layers): HTMLElement {
  const neuron = ({ name, sum }: Unit, layer: number, i: number) =>
    html('li', neuronClass(layer, i), `${name} = relu(${sum})`);
  const hidden = layers.slice(1, -1).flatMap((units, l) => units.map((unit, i) => neuron(unit, l + 1, i)));
  const outputs = (layers.at(-1) ?? []).map(({ name, sum }) => html('li', { class: 'output' }, `${name} = ${sum}`));
  return html('ul', { 'class': 'equations', 'tabindex': 0, 'aria-label': 'Equations' }, ...hidden, ...outputs);
}

export function showNetwork({ widths, inputs, outputs }: Report, layers: Layers | null): void {
  if (!widths || !inputs || !outputs) {
    return;
  }
  const picture = html('div', { class: 'diagram' }, diagram([inputs.length, ...widths, outputs.length], layers));
  const tooLarge = html('p', { class: 'hint' }, 'The network is too large to list. Download it to see its weights.');
  part('#network .columns').replaceChildren(picture, layers ? equations(layers) : tooLarge);
}
