// The command line that does what the page does, and the files that it needs.

import { commandOf, shellLine } from '../command';
import { button, copy, html, part, refill, save } from '../dom';
import type { Store } from '../state';

/** Returns a command line with a button that copies it. */
export function commandBox(line: string, label: string): HTMLElement {
  const code = html('code', {}, line);
  const copyButton = button('Copy', () => void copyLine(), { 'aria-label': label, 'data-key': label });
  async function copyLine(): Promise<void> {
    if (await copy(line)) {
      copyButton.textContent = 'Copied';
    } else {
      getSelection()?.selectAllChildren(code);
    }
  }
  return html('div', { class: 'command' }, code, copyButton);
}

export function setUpCommandLine(store: Store): void {
  store.listen((state) => {
    const command = commandOf(state);
    const saves = [...command.files].map(([name, contents]) =>
      button(`Save ${name}`, () => {
        save(name, contents);
      }),
    );
    const needs = saves.length > 0 ? [html('p', { class: 'row hint' }, 'Run it in a folder with:', ...saves)] : [];
    refill(part('#command'), commandBox(shellLine(command), 'Copy the command line'), ...needs);
  });
}
