// The hinge of each neuron of the first layer, for a function of one input.

import type { Layers, Range, Scene } from '../answers';
import { svg } from '../dom';
import { Frame, padded, rangeOf } from './frame';
import { neuronClass } from './neurons';

const height = 190;

/** Returns the image, or null if the network has no neurons. The range is that of the image above it. */
export function drawHinges(scene: Scene, layers: Layers, width: number, xRange: Range): SVGSVGElement | null {
  const [, neurons, outputs] = layers;
  if (!neurons || !outputs) {
    return null;
  }
  const isSum = layers.length === 3;
  const [lo, hi] = scene.window[0];
  const hinges = neurons.map(({ name, bias, weights }, i) => {
    const slope = weights?.[0]?.weight ?? 0;
    const factor = isSum ? (outputs[scene.output]?.weights?.find(({ from }) => from === i)?.weight ?? 0) : 1;
    const knot = -bias / slope;
    const xs = lo < knot && knot < hi ? [lo, knot, hi] : [lo, hi];
    return { name, points: xs.map((x) => [x, factor * Math.max(0, slope * x + bias)] as const) };
  });
  const values = rangeOf(hinges.flatMap(({ points }) => points.map(([, y]) => y)));
  const frame = new Frame(width, height, xRange, padded(values, 0.08));
  const title = isSum ? 'Each neuron’s hinge, times its weight' : 'The hinges of the first layer';
  const image = frame.image(scene.inputs[0], title, title);
  image.classList.add('hinges');
  hinges.forEach(({ name, points }, i) => {
    const group = svg('g', neuronClass(1, i), svg('title', {}, name), svg('path', { d: frame.path([points]) }));
    const [, knot, end] = points;
    if (knot && end) {
      group.append(svg('circle', { cx: frame.x.pixel(knot[0]), cy: frame.y.pixel(0), r: 3.5 }));
    }
    image.append(group);
  });
  return image;
}
