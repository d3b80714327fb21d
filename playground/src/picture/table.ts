// The table that dragging a knot edits: a line of two names, and rows of two numbers with a tab between them.

import type { Row } from '../answers';
import { readFlags } from '../command';
import type { Source } from '../state';

/** No more handles fit side by side. */
const maxRows = 120;

const number = /^-?\d+(\.\d+)?(e[+-]?\d+)?(\/\d+)?$/;

export function valueOf(text: string): number {
  const [numerator, denominator = '1'] = text.split('/');
  return Number(numerator) / Number(denominator);
}

/** Returns the rows of a source that is such a table, or null. They may include points that are no knots. */
export function rowsOf(source: Source): Row[] | null {
  if (source.kind !== 'table' || Object.keys(readFlags(source)).length > 0) {
    return null;
  }
  const [header = [], ...rows] = source.table
    .trim()
    .split('\n', maxRows + 2)
    .map((line) => line.split('\t'));
  const isRow = (cells: string[]): cells is Row => cells.length === 2 && cells.every((cell) => number.test(cell));
  if (header.length !== 2 || header.some((name) => /^[\s+-]*[\d.,]/.test(name)) || !rows.every(isRow)) {
    return null;
  }
  const ascends = rows.every(([x], i) => i === 0 || valueOf(rows[i - 1]?.[0] ?? '') < valueOf(x));
  return ascends && rows.length >= 2 && rows.length <= maxRows ? rows : null;
}

/** Returns the text of a table. As in hinge's own files, a name that a spreadsheet would run gets an apostrophe. */
export function tableText(names: [string, string], rows: Row[]): string {
  const header = names.map((name) =>
    name
      .replace(/["\s]+/g, ' ')
      .trim()
      .replace(/^[=+@#\d.,-]/, "'$&"),
  );
  return [header, ...rows].map((cells) => cells.join('\t')).join('\n');
}
