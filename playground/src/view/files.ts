// The ways to drop, choose and paste files, and the list of them.

import { button, find, html, part, refill } from '../dom';
import type { Change, Side, State, Store } from '../state';
import { takeOrComplain, without, withoutExample } from './intake';

/** A text box gets slow above this many characters, so a longer paste becomes a file. */
const maxPasteLength = 200_000;

function remove(store: Store, name: string): void {
  const { first, second, options, files } = store.state;
  const unless = (value: string) => (value === name ? '' : value);
  store.change({
    first: { file: unless(first.file) },
    second: { file: unless(second.file) },
    options: { property: unless(options.property), certificate: unless(options.certificate) },
    files: without(files, name),
  });
}

function showNames(store: Store, { first, second, options, files }: State): void {
  const chosen = {
    '#first': first.file,
    '#second': second.file,
    '#property': options.property,
    '#check': options.certificate,
  };
  for (const [selector, name] of Object.entries(chosen)) {
    part(`${selector} .chosen`).textContent = name;
  }
  const items = [...files.keys()].map((name) => {
    const removal = button(
      '×',
      () => {
        remove(store, name);
      },
      { 'aria-label': `Remove ${name}`, 'data-key': name },
    );
    return html('li', {}, html('span', {}, name), removal);
  });
  part('#files').hidden = items.length === 0;
  refill(part('#files ul'), ...items);
}

function listenToChooser(store: Store, selector: string, side: Side, use?: (file: File) => Change): void {
  const chooser = find(HTMLInputElement, `${selector} [type=file]`);
  chooser.addEventListener('change', () => {
    takeOrComplain(store, side, [...(chooser.files ?? [])], use);
    chooser.value = ''; // so that choosing the same file again counts as a change
  });
}

function listenToPaste(store: Store, side: Side): void {
  const box = find(HTMLTextAreaElement, `#${side} [name=table]`);
  box.addEventListener('paste', (event) => {
    const text = event.clipboardData?.getData('text/plain') ?? '';
    if (text.length > maxPasteLength) {
      event.preventDefault();
      takeOrComplain(store, side, [new File([text], `pasted-${side}.csv`)]);
    } else if (box.selectionEnd - box.selectionStart === box.value.length) {
      // The columns were those of another table.
      store.change({ [side]: { x: '', y: '' }, options: withoutExample(store.state, side) });
    }
  });
}

function listenToDrops(store: Store): void {
  const hasFiles = (event: DragEvent) => event.dataTransfer?.types.includes('Files') ?? false;
  addEventListener('dragover', (event) => {
    if (hasFiles(event)) {
      event.preventDefault();
      document.body.classList.add('dropping');
    }
  });
  addEventListener('dragleave', () => {
    document.body.classList.remove('dropping');
  });
  addEventListener('drop', (event) => {
    document.body.classList.remove('dropping');
    if (hasFiles(event)) {
      event.preventDefault();
      const side = event.target instanceof Element && event.target.closest('#second') ? 'second' : 'first';
      takeOrComplain(store, side, [...(event.dataTransfer?.files ?? [])]);
    }
  });
}

export function setUpFiles(store: Store): void {
  for (const side of ['first', 'second'] as const) {
    listenToChooser(store, `#${side}`, side);
    listenToPaste(store, side);
  }
  listenToChooser(store, '#property', 'first', ({ name }) => ({ options: { property: name } }));
  listenToChooser(store, '#check', 'first', ({ name }) => ({ options: { certificate: name } }));
  listenToDrops(store);
  store.listen((state) => {
    showNames(store, state);
  });
}
