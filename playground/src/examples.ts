// The examples, each with what it teaches.

import controller from 'examples/controller.json';
import network from 'examples/network.json';
import { blank, changed } from './state';
import type { Change, State } from './state';

export interface Example {
  id: string;
  title: string;
  lesson: string;
  start: Change;
  /** Things to try next, each on top of the start. */
  steps: [label: string, change: Change][];
}

const thermistor = `# A 10 kOhm NTC with B = 3950 K
let kelvin = 1/(1/298.15 + log(ohm/10000)/3950)
celsius(ohm) = kelvin - 273.15`;

export const examples: [Example, ...Example[]] = [
  {
    id: 'hinge',
    title: 'The hinge formula',
    lesson:
      'A knot is a point where the slope changes. The hinge relu(x − t) is 0 left of t and has slope 1 right of it, ' +
      'so one hinge for each knot builds any such function, and each hinge is one neuron. ' +
      'Drag a knot, and watch the hinges follow. Some may turn to face left, where that saves a neuron.',
    start: {
      first: { formula: '1 + 2 relu(x + 2) - 3 relu(x) + 1.5 relu(x - 2)' },
      options: { domain: '-4:4' },
    },
    steps: [['Read the derivation', { options: { explain: 'true' } }]],
  },
  {
    id: 'max',
    title: 'The max of three',
    lesson:
      'A neuron in the first layer bends the function along a whole line. Here three creases meet at the origin ' +
      'and end there, so no single hidden layer can make them, however wide it is. Two layers can.',
    start: { first: { formula: 'max(x, y, 0)' }, options: { domain: '-2:2' } },
    steps: [
      ['Ask for one layer', { options: { depth: '1' } }],
      ['Ask for two', { options: { depth: '2' } }],
    ],
  },
  {
    id: 'thermistor',
    title: 'A thermistor',
    lesson:
      'This equation turns a resistance into a temperature. It is smooth, so no network equals it, but hinge finds ' +
      'few knots that stay within the error you allow, and proves that for every resistance in the domain. ' +
      'Slide the allowed error, and watch the size fall.',
    start: { first: { formula: thermistor }, options: { 'domain': '1000:30000', 'max-error': '0.5%' } },
    steps: [['Allow a tenth of a degree', { options: { 'max-error': '0.1' } }]],
  },
  {
    id: 'controller',
    title: 'A controller',
    lesson:
      'An explicit controller is a list of regions, each with its own linear law. Point at a region to see its law. ' +
      'A few neurons compute the same force, with no search for the region.',
    start: {
      first: { kind: 'file', file: 'controller.json' },
      files: new Map([['controller.json', new Blob([controller])]]),
    },
    steps: [
      ['Prove the force is at most 1', { options: { task: 'prove', claim: 'abs(force) <= 1' } }],
      ['Try a false claim', { options: { task: 'prove', claim: 'force <= 0.5 or position <= 0' } }],
    ],
  },
  {
    id: 'network',
    title: 'A network and its pieces',
    lesson:
      'This small network imitates abs(x) + abs(y). Each of its five neurons switches along a line, and between ' +
      'those lines the network is linear. Point at a piece to see its law.',
    start: {
      first: { kind: 'file', file: 'network.json' },
      second: { formula: 'abs(x) + abs(y)' },
      options: { domain: '-1:1' },
      files: new Map([['network.json', new Blob([network])]]),
    },
    steps: [['Find where it imitates worst', { options: { task: 'verify', worst: 'true' } }]],
  },
];

export function startOf(example: Example): State {
  return changed(changed(blank, example.start), { options: { example: example.id } });
}
