// The verdict, in a headline and in the words of the command.

import type { Report, Run } from '../answers';
import { html, part } from '../dom';
import type { State } from '../state';
import { plural } from '../words';
import { entriesOf, reportList, warningsOf } from './report';

type Headline = [tone: 'good' | 'bad', text: string];

const headlines: Record<NonNullable<Report['verdict']>, Headline> = {
  equal: ['good', 'Proved equal'],
  within: ['good', 'Proved within the tolerance'],
  different: ['bad', 'They differ'],
  holds: ['good', 'Proved: the claim holds'],
  violated: ['bad', 'The claim is false'],
  valid: ['good', 'The certificate is valid'],
  invalid: ['bad', 'The certificate is not valid'],
  unknown: ['bad', 'Not decided'],
};

function headlineOf({ error, verdict, deviation }: Report): Headline {
  if (error) {
    return ['bad', 'No such network exists'];
  }
  if (verdict) {
    return headlines[verdict];
  }
  return ['good', deviation === '0' ? 'Proved equal' : 'Proved within a bound'];
}

export function showVerdict({ options }: State, run: Run): void {
  const { error, neurons, explanation, inputs } = run.document;
  const [tone, headline] = headlineOf(run.document);
  const { answer, reading } = entriesOf(run);
  const reason = error ? [{ label: 'Why', lines: [error.message] }] : [];
  const size = neurons === undefined ? '' : plural(neurons, 'neuron');
  part('#verdict').hidden = false;
  part('#verdict').dataset.tone = tone;
  part('#verdict h2').textContent = headline;
  part('#answer').replaceChildren(reportList([...reason, ...answer, ...warningsOf(run)]));
  part('#reading').hidden = reading.length === 0;
  part('#reading div').replaceChildren(reportList(reading));
  part('#size').textContent = size;
  part('#derivation div').replaceChildren(explanation ? html('pre', { tabindex: 0 }, explanation) : 'Working it out…');

  // The groups of downloads say which of these they need.
  const has = {
    network: neurons !== undefined,
    pieces: options.task === 'compile',
    curve: inputs?.length === 1,
    proof: tone === 'good' && options.task !== 'check',
    any: options.task === 'compile' || (tone === 'good' && options.task !== 'check'),
  };
  for (const [need, met] of Object.entries(has)) {
    for (const element of document.querySelectorAll<HTMLElement>(`[data-needs=${need}]`)) {
      element.hidden = !met;
    }
  }
  part('#written').replaceChildren();
}
