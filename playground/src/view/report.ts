// The command's report, as a list of labelled lines.

import type { Run } from '../answers';
import { html } from '../dom';

/** A report gives each label this many columns, and goes on in lines without one. */
const labelWidth = 11;

export interface Entry {
  label: string;
  lines: string[];
}

/** Returns the answer, and the entries after it that say what was read. */
export function entriesOf({ stdout, document }: Run): { answer: Entry[]; reading: Entry[] } {
  const report = stdout.slice(0, stdout.length - (document.explanation?.length ?? 0));
  const entries: Entry[] = [];
  for (const line of report.split('\n').filter(Boolean)) {
    const label = line.slice(0, labelWidth).trim();
    if (label !== '' || entries.length === 0) {
      entries.push({ label, lines: [] });
    }
    entries.at(-1)?.lines.push(line.slice(labelWidth));
  }
  const readAt = entries.findIndex(({ label }) => label === 'Read');
  const reading = readAt < 0 ? [] : entries.splice(readAt);
  return { answer: entries, reading };
}

export function warningsOf({ stderr }: Run): Entry[] {
  const prefix = 'warning: ';
  const lines = stderr.split('\n').filter((line) => line.startsWith(prefix));
  return lines.map((line) => ({ label: 'Warning', lines: [line.slice(prefix.length)] }));
}

export function reportList(entries: Entry[]): HTMLElement {
  const items = entries.flatMap(({ label, lines }) => [
    html('dt', label === 'Warning' ? { class: 'warning' } : {}, label),
    html('dd', {}, lines.join('\n')),
  ]);
  return html('dl', { class: 'report' }, ...items);
}
