// Functions of one input, and the gap between two of them.

import type { Corner, Graph, Piece, Range, Scene } from '../answers';
import { svg } from '../dom';
import { brief } from '../words';
import { Frame, padded, rangeOf } from './frame';
import { addProbe } from './probe';

const gapHeight = 150;

/** Finds by bisection the piece that holds x, since the pieces ascend. */
function segmentAt(graph: Graph, x: number): { piece: Piece; value: number } | undefined {
  const pieces = graph.pieces ?? [];
  let lo = 0;
  let hi = pieces.length;
  while (hi - lo > 1) {
    const middle = (lo + hi) >> 1;
    if ((pieces[middle]?.corners[0]?.[0] ?? x) <= x) {
      lo = middle;
    } else {
      hi = middle;
    }
  }
  const piece = pieces[lo];
  const [left, right] = piece?.corners ?? [];
  if (!piece || !left || !right || x < left[0] || right[0] < x) {
    return undefined;
  }
  const share = (x - left[0]) / (right[0] - left[0]) || 0;
  return { piece, value: left[1] + share * (right[1] - left[1]) };
}

/** Joins the pieces that follow each other without a gap or a jump, since one line is painted faster than many. */
function linesOf({ pieces }: Graph): Corner[][] {
  const lines: Corner[][] = [];
  for (const { corners } of pieces ?? []) {
    const line = lines.at(-1);
    if (line && line.at(-1)?.[0] === corners[0]?.[0] && line.at(-1)?.[1] === corners[0]?.[1]) {
      line.push(...corners.slice(1));
    } else {
      lines.push([...corners]);
    }
  }
  return lines;
}

function graphsOf(scene: Scene): Graph[] {
  return scene.graphs.filter((graph) => graph !== undefined);
}

function cornersOf(scene: Scene) {
  return graphsOf(scene)
    .flatMap(({ pieces }) => pieces ?? [])
    .flatMap(({ corners }) => corners);
}

/** Returns a frame with some room around the curves, into which a knot can be dragged. */
export function curveFrame(scene: Scene, width: number): Frame {
  const height = Math.min(310, Math.max(240, width * 0.5));
  return new Frame(
    width,
    height,
    padded(scene.window[0], 0.03),
    padded(rangeOf(cornersOf(scene).map(([, y]) => y)), 0.14),
  );
}

/** Draws the graphs, which have the given names. What is under the pointer goes to report. */
export function drawCurves(scene: Scene, frame: Frame, names: string[], report: (text: string) => void): SVGSVGElement {
  const [input] = scene.inputs;
  const output = scene.outputs[scene.output] ?? '';
  const graphs = graphsOf(scene);
  const image = frame.image(input, output, `Graph of ${output} against ${input}. The arrow keys read out its values.`);
  const [bottom, top] = frame.y.pixels;
  const cursor = svg('line', { class: 'cursor', y1: top, y2: bottom, visibility: 'hidden' });
  image.append(cursor);
  graphs.forEach((graph, i) => {
    image.append(svg('path', { class: `curve graph${i}`, d: frame.path(linesOf(graph)) }));
  });
  if (scene.witness) {
    const [x] = scene.witness;
    const values = graphs.map((graph) => segmentAt(graph, x)?.value ?? 0);
    image.append(svg('path', { class: 'witness-gap', d: frame.path([values.map((y) => [x, y])]) }));
    image.append(frame.witness(x, values[0] ?? 0));
  }
  addProbe(image, frame, 'curve', (x) => {
    const readings = graphs.map((graph, i) => {
      const found = segmentAt(graph, x);
      const law = found?.piece.law ? `= ${found.piece.law} ` : '';
      const reading = found ? `${output} ${law}≈ ${brief(found.value)}` : 'no value';
      return graphs.length > 1 ? `${names[i] ?? ''}: ${reading}` : reading;
    });
    cursor.setAttribute('transform', `translate(${frame.x.pixel(x)})`);
    cursor.removeAttribute('visibility');
    report(`At ${input} = ${frame.x.text(x, 0.1)}, ${readings.join('; ')}`);
  });
  return image;
}

/** Draws the second graph minus the first, at the corners of both. */
export function drawGap(scene: Scene, width: number, xRange: Range, names: string[]): SVGSVGElement | null {
  const [first, second] = scene.graphs;
  if (!second) {
    return null;
  }
  const xs = [...new Set(cornersOf(scene).map(([x]) => x))].sort((a, b) => a - b);
  // A smaller gap is only the rounding of the corners to floats.
  const noise = 1e-12 * Math.max(...rangeOf(cornersOf(scene).map(([, y]) => y)).map(Math.abs));
  const gaps = xs.flatMap((x) => {
    const gap = (segmentAt(second, x)?.value ?? NaN) - (segmentAt(first, x)?.value ?? NaN);
    return Number.isNaN(gap) ? [] : [[x, Math.abs(gap) > noise ? gap : 0] as const];
  });
  const frame = new Frame(width, gapHeight, xRange, padded(rangeOf([0, ...gaps.map(([, gap]) => gap)]), 0.1));
  const title = `The gap: ${names[1] ?? ''} minus ${names[0] ?? ''}`;
  const image = frame.image(scene.inputs[0], title, title);
  image.append(svg('path', { class: 'curve gap', d: frame.path([gaps]) }));
  return image;
}
