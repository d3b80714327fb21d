// An error, shown below the control that it is about, with the place in the text marked.

import { fileOf, pathOf } from '../command';
import { button, html, part } from '../dom';
import { sidesOf } from '../state';
import type { Side, State } from '../state';

/** So many characters of a long line are shown on each side of the place. */
const context = 30;

/** Place is a stretch of a text, in the units of JavaScript's strings. */
interface Place {
  start: number;
  end: number;
  label: string;
}

/** Subject is what a message is about. */
interface Subject {
  control: HTMLElement;
  /** The file that the message is about, if it is not about the text in the control. */
  file?: Blob;
}

const problem = part('#problem');

export function clearProblem(): void {
  problem.replaceChildren();
  for (const control of document.querySelectorAll('[aria-invalid]')) {
    control.removeAttribute('aria-invalid');
    control.removeAttribute('aria-errormessage');
  }
}

function subjectOf(state: State, message: string, formulaSide: Side): Subject | undefined {
  const flag = /^(?:[^-]*: |invalid argument ".*" for ")?--(domain|assume|claim|tol|max-error|max-knots)\b/.exec(
    message,
  )?.[1];
  if (flag) {
    return { control: part(`[name=${flag}]`) };
  }
  for (const side of sidesOf(state)) {
    const { kind, file } = state[side];
    const isNamed = message.startsWith(`${pathOf(fileOf(state, side))}: `);
    if (kind === 'formula' ? side === formulaSide && message.startsWith('the formula') : isNamed) {
      const control = part(kind === 'file' ? `#${side} .dropzone` : `#${side} textarea[name=${kind}]`);
      return { control, file: kind === 'file' ? state.files.get(file) : undefined };
    }
  }
  return undefined;
}

/** Returns the place that a message names. In a table a column is a cell, and elsewhere it is a character. */
function placeIn(text: string, message: string, isTable: boolean): Place | undefined {
  const match = /\bline (\d+)(?:, column (\d+))?/.exec(message);
  if (!match) {
    return undefined;
  }
  const [label, lineNumber, columnNumber] = match;
  const lines = text.split(/(?<=\n|\r(?!\n))/, Number(lineNumber));
  const line = lines.length === Number(lineNumber) ? (lines.pop() ?? '').replace(/[\r\n]+$/, '') : '';
  const lineStart = lines.join('').length;
  let before = '';
  let marked = line;
  if (columnNumber && isTable) {
    const delimiter = ['\t', ';', ','].find((mark) => line.includes(mark));
    if (delimiter && !line.includes('"')) {
      const cells = line.split(delimiter);
      before = cells
        .slice(0, Number(columnNumber) - 1)
        .map((cell) => cell + delimiter)
        .join('')
        .slice(0, line.length);
      marked = cells[Number(columnNumber) - 1] ?? '';
    }
  } else if (columnNumber) {
    before = Array.from(line)
      .slice(0, Number(columnNumber) - 1)
      .join('');
    marked = /^(?:[\p{L}\p{N}_.]+|.)/u.exec(line.slice(before.length))?.[0] ?? '';
  }
  const start = lineStart + before.length;
  return { start, end: start + marked.length, label };
}

function excerpt(text: string, { start, end }: Place): HTMLElement {
  const before =
    text
      .slice(Math.max(0, start - context), start)
      .split(/[\r\n]/)
      .at(-1) ?? '';
  const after = text.slice(end, end + context).split(/[\r\n]/)[0] ?? '';
  const marked = text.slice(start, Math.min(end, start + 2 * context));
  return html('pre', {}, before, html('mark', {}, marked || ' '), after);
}

async function pointAt({ control, file }: Subject, message: string, box: HTMLElement): Promise<void> {
  const isText = control instanceof HTMLTextAreaElement || control instanceof HTMLInputElement;
  const text = isText ? control.value : ((await file?.text()) ?? '');
  const isTable = control.getAttribute('name') === 'table' || /^[^:]*\.(csv|tsv|txt): /i.test(message);
  const place = text.includes('\0') ? undefined : placeIn(text, message, isTable); // a binary file has no lines to show
  if (!place) {
    return;
  }
  box.append(excerpt(text, place));
  if (isText) {
    box.append(
      button(`Go to ${place.label}`, () => {
        control.focus();
        control.setSelectionRange(place.start, place.end);
      }),
    );
  }
}

/** Shows a message. If it is about "the formula", the side says which that is. */
export function showProblem(state: State, message: string, formulaSide: Side = 'first'): void {
  clearProblem();
  const subject = subjectOf(state, message, formulaSide);
  const box = html('div', { class: 'problem' }, html('p', {}, message.replace(/^the formula: /, '')));
  if (/ with --[xy]\b/.test(message)) {
    box.append(html('p', {}, html('b', {}, 'Here, choose the use of each column in the preview below.')));
  }
  problem.append(box);
  if (!subject) {
    part('#results').prepend(problem);
    return;
  }
  subject.control.ariaInvalid = 'true';
  subject.control.setAttribute('aria-errormessage', problem.id);
  subject.control.closest('details')?.setAttribute('open', '');
  (subject.control.closest('.field') ?? subject.control).after(problem);
  void pointAt(subject, message, box);
}
