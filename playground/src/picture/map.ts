// Functions of two inputs, as maps of their pieces.

import type { Graph, Range, Scene } from '../answers';
import { html, svg } from '../dom';
import { brief } from '../words';
import { colourBar } from './colours';
import { Facet } from './facet';
import { Frame, rangeOf } from './frame';
import { addProbe } from './probe';

/** Two maps stand side by side where there are this many pixels. */
const sideBySideWidth = 560;

/** Above so many pieces the borders are drawn thinner, or they would hide the colours. */
const manyPieces = 300;

function paint(facets: Facet[], frame: Frame, values: Range, bordered: boolean): HTMLCanvasElement {
  const canvas = html('canvas', { width: frame.width * devicePixelRatio, height: frame.height * devicePixelRatio });
  canvas.style.width = `${frame.width}px`;
  const context = canvas.getContext('2d');
  if (!context) {
    return canvas;
  }
  context.scale(devicePixelRatio, devicePixelRatio);
  context.lineJoin = 'round';
  const shapes = facets.map((facet) => {
    const shape = new Path2D(facet.outline());
    context.fillStyle = facet.paint(context, values);
    context.strokeStyle = context.fillStyle; // closes the seams between facets
    context.fill(shape);
    context.stroke(shape);
    return shape;
  });
  context.strokeStyle = 'rgb(255 255 255 / 75%)';
  context.lineWidth = facets.length > manyPieces ? 0.3 : 1.2;
  for (const shape of bordered ? shapes : []) {
    context.stroke(shape);
  }
  return canvas;
}

function drawMap(
  scene: Scene,
  graph: Graph,
  frame: Frame,
  values: Range,
  name: string,
  report: (text: string) => void,
) {
  const [across, up = ''] = scene.inputs;
  const output = scene.outputs[scene.output] ?? '';
  const facets = (graph.pieces ?? []).map((piece) => new Facet(piece, frame));
  const image = frame.image(across, up, `Map of ${name}. The arrow keys read out the law of each piece.`);
  const outline = svg('path', { class: 'pointed' });
  const cursor = svg('circle', { class: 'cursor', r: 3, visibility: 'hidden' });
  image.append(outline, cursor);
  if (scene.graphs.length > 1) {
    image.append(svg('text', { x: frame.x.pixels[1], y: frame.y.pixels[1] - 9, class: 'end title' }, name));
  }
  if (scene.witness) {
    image.append(frame.witness(scene.witness[0], scene.witness[1] ?? 0));
  }
  addProbe(image, frame, name, (x, y) => {
    const pixel = [frame.x.pixel(x), frame.y.pixel(y)] as const;
    const facet = facets.find((candidate) => candidate.contains(...pixel));
    const law = facet?.piece.law ? `= ${facet.piece.law} ` : '';
    const reading = facet ? `${output} ${law}≈ ${brief(facet.valueAt(...pixel))}` : 'the function has no value';
    outline.setAttribute('d', facet && !graph.sampled ? facet.outline() : '');
    cursor.setAttribute('transform', `translate(${pixel.join(' ')})`);
    cursor.removeAttribute('visibility');
    report(`At ${across} = ${frame.x.text(x, 0.1)} and ${up} = ${frame.y.text(y, 0.1)}, ${reading}`);
  });
  return html('div', { class: 'map' }, paint(facets, frame, values, !graph.sampled), image);
}

/** Draws the graphs, which have the given names, in the same colours. What is under the pointer goes to report. */
export function drawMaps(scene: Scene, width: number, names: string[], report: (text: string) => void): HTMLElement[] {
  const graphs = scene.graphs.filter((graph) => graph !== undefined);
  const corners = graphs.flatMap(({ pieces }) => pieces ?? []).flatMap((piece) => piece.corners);
  const values = rangeOf(corners.map(([, , value = 0]) => value));
  const each = Math.floor(graphs.length > 1 && width >= sideBySideWidth ? width / 2 : Math.min(width, 560));
  const frame = new Frame(each, Math.min(each, 440), scene.window[0], scene.window[1] ?? [0, 1]);
  const maps = graphs.map((graph, i) => drawMap(scene, graph, frame, values, names[i] ?? '', report));
  const bar = html('span', { class: 'bar' });
  bar.style.background = colourBar();
  const output = html('b', {}, scene.outputs[scene.output] ?? '');
  return [
    html('div', { class: 'maps' }, ...maps),
    html('p', { class: 'scale' }, output, brief(values[0]), bar, brief(values[1])),
  ];
}
