// What the Go side answers. These types mirror playground/wasm and internal/scene; Go writes an empty list as null.

/** Report holds those keys of the command's JSON report that the page reads. */
export interface Report {
  error?: { kind: 'input' | 'impossible' | 'too-large' | 'timeout' | 'internal'; message: string };
  verdict?: 'equal' | 'within' | 'different' | 'holds' | 'violated' | 'valid' | 'invalid' | 'unknown';
  inputs?: string[];
  outputs?: string[];
  witness?: string[];
  widths?: number[];
  neurons?: number;
  deviation?: string;
  explanation?: string;
}

/** Run is one run of the command. */
export interface Run {
  stdout: string;
  stderr: string;
  document: Report;
}

export interface Column {
  position: number;
  name: string;
  cells: string[] | null;
}

/** Preview is the top of a table. */
export interface Preview {
  sheets: string[] | null;
  columns: Column[] | null;
}

/** Corner is a place and the value there: [x, value] in one input, and [x, y, value] in two. */
export type Corner = [number, number, number?];

export interface Piece {
  corners: Corner[];
  law: string;
}

/** Row is a row of a table of one input, in exact decimals or fractions. */
export type Row = [x: string, y: string];

export interface Graph {
  pieces: Piece[] | null;
  sampled: boolean;
  points: Row[] | null;
}

export type Range = [lo: number, hi: number];

export interface Scene {
  inputs: [string, string?];
  outputs: string[];
  output: number;
  window: [Range, Range?];
  graphs: [Graph, Graph?];
  witness: [number, number?] | null;
  held: string;
}

/** Unit is an input, a neuron or an output. */
export interface Unit {
  name: string;
  sum: string;
  bias: number;
  weights: { from: number; weight: number }[] | null;
}

/** Layers is the inputs, each hidden layer, and the outputs. */
export type Layers = Unit[][];
