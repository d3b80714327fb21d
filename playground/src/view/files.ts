// Takes in the files that are dropped, chosen or pasted, and lists them.

import { pathOf, shellLine } from '../command';
import { button, find, html, part, refill } from '../dom';
import { changed, noReadFlags } from '../state';
import type { Change, Options, Side, State, Store } from '../state';
import { messageOf } from '../words';
import { commandBox } from './commandline';
import { clearNotice, showNotice } from './notice';

/** A table of this size has a million rows or more, and takes a good part of the memory that a tab may have. */
const maxFileBytes = 32 * 2 ** 20;

/** A text box gets slow above this many characters, so a longer paste becomes a file. */
const maxPasteLength = 200_000;

/** hinge starts each certificate with the key that says what it is. */
const certificateStart = /^\s*\{\s*"hinge"\s*:\s*"certificate"/;

const isProperty = (name: string) => /\.vnnlib(\.gz)?$/i.test(name);

/** Of several files, that with the highest rank is the source, because it can name the others. */
const rankOf = (name: string) => ['.onnx', '.pwl'].findIndex((extension) => name.toLowerCase().endsWith(extension));

function refuse(file: File): void {
  const size = Math.ceil(file.size / 2 ** 20);
  showNotice(
    'bad',
    `${file.name} has ${size} MiB, which is too large for the browser: ` +
      `the limit here is ${maxFileBytes / 2 ** 20} MiB. ` +
      'The hinge command reads files of up to 2 GiB on your own machine:',
    commandBox(shellLine({ args: ['compile', pathOf(file.name)], files: new Map() }), 'Copy the command for this file'),
  );
}

/** Returns the change that keeps an example's domain and limits from being applied to the visitor's own data. */
function withoutExample({ options }: State, side: Side): Partial<Options> {
  return options.example !== '' && side === 'first'
    ? { 'example': '', 'domain': '', 'max-error': '', 'depth': '' }
    : {};
}

/** Returns the change that puts a file to use, as a property, a certificate or a source. */
async function useOf(state: State, side: Side, file: File): Promise<Change> {
  const { task } = state.options;
  if (isProperty(file.name)) {
    return { options: { task: 'prove', property: file.name } };
  }
  if (certificateStart.test(await file.slice(0, 100).text())) {
    return { options: { task: 'check', certificate: file.name, example: '' } };
  }
  if (state[side].kind === 'formula' && state[side].formula.includes(`"${file.name}"`)) {
    return {}; // the formula uses it
  }
  return {
    [side]: { ...noReadFlags, kind: 'file', file: file.name },
    options: { ...withoutExample(state, side), task: task === 'check' ? 'compile' : task },
  };
}

/** Adds files to the state. Each is put to the use that its name and its start suggest, unless one is given. */
async function take(store: Store, side: Side, files: File[], use?: (file: File) => Change): Promise<void> {
  const large = files.find(({ size }) => size > maxFileBytes);
  if (large) {
    refuse(large);
    return;
  }
  clearNotice();
  let state = store.state;
  for (const file of files.toSorted((a, b) => rankOf(a.name) - rankOf(b.name))) {
    const contents = new Blob([await file.arrayBuffer()]); // a copy, since the file on disk may change
    const change = use ? use(file) : await useOf(state, side, file);
    state = changed(state, { ...change, files: new Map([...state.files, [file.name, contents]]) });
  }
  store.change(state);
}

function takeOrComplain(...args: Parameters<typeof take>): void {
  take(...args).catch((error: unknown) => {
    showNotice('bad', `That could not be read as a file: ${messageOf(error)}`);
  });
}

function remove(store: Store, name: string): void {
  const { first, second, options, files } = store.state;
  const unless = (value: string) => (value === name ? '' : value);
  store.change({
    first: { file: unless(first.file) },
    second: { file: unless(second.file) },
    options: { property: unless(options.property), certificate: unless(options.certificate) },
    files: new Map([...files].filter(([other]) => other !== name)),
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
