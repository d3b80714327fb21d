// Takes files into the state, and decides what each is for.

import { pathOf, shellLine } from '../command';
import type { Files } from '../protocol';
import { changed, noReadFlags } from '../state';
import type { Change, Options, Side, State, Store } from '../state';
import { messageOf } from '../words';
import { commandBox } from './commandline';
import { clearNotice, showNotice } from './notice';

/** A table of this size has a million rows or more, and takes a good part of the memory that a tab may have. */
const maxFileBytes = 32 * 2 ** 20;

/** hinge starts each certificate with the key that says what it is. */
const certificateStart = /^\s*\{\s*"hinge"\s*:\s*"certificate"/;

const isProperty = (name: string) => /\.vnnlib(\.gz)?$/i.test(name);

/** Of several files, that with the highest rank is the source, because it can name the others. */
const rankOf = (name: string) => ['.onnx', '.pwl'].findIndex((extension) => name.toLowerCase().endsWith(extension));

/** Returns the size of what a file holds. A gzipped file states that in its last four bytes. */
async function sizeOf(file: File): Promise<number> {
  const isGzip = file.size >= 4 && (await file.slice(0, 1).text()) === '\x1f' && /\.gz$/i.test(file.name);
  if (!isGzip) {
    return file.size;
  }
  return Math.max(file.size, new DataView(await file.slice(-4).arrayBuffer()).getUint32(0, true));
}

function refuse(file: File, bytes: number): void {
  const size = Math.ceil(bytes / 2 ** 20);
  showNotice(
    'bad',
    `${file.name} holds ${size} MiB, which is too large for the browser: ` +
      `the limit here is ${maxFileBytes / 2 ** 20} MiB. ` +
      'The hinge command reads files of up to 2 GiB on your own machine:',
    commandBox(shellLine({ args: ['compile', pathOf(file.name)], files: new Map() }), 'Copy the command for this file'),
  );
}

/** Returns the change that keeps an example's domain and limits from being applied to the visitor's own data. */
export function withoutExample({ options }: State, side: Side): Partial<Options> {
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

export function without(files: Files, name: string): Files {
  return new Map([...files].filter(([other]) => other !== name));
}

/** Adds files to the state. Each is put to the use that its name and its start suggest, unless one is given. */
async function take(store: Store, side: Side, files: File[], use?: (file: File) => Change): Promise<void> {
  for (const file of files) {
    const size = await sizeOf(file);
    if (size > maxFileBytes) {
      refuse(file, size);
      return;
    }
  }
  clearNotice();
  let state = store.state;
  for (const file of files.toSorted((a, b) => rankOf(a.name) - rankOf(b.name))) {
    const contents = new Blob([await file.arrayBuffer()]); // a copy, since the file on disk may change
    const change = use ? use(file) : await useOf(state, side, file);
    state = changed(state, { ...change, files: new Map([...state.files, [file.name, contents]]) });
  }
  // A source that was replaced goes, so that no later link carries it along. A formula may be about to use it, though.
  const replaced = store.state[side].file;
  const isWanted = [state.first.file, state.second.file, ...files.map(({ name }) => name)].includes(replaced);
  if (!isWanted && !/\.pwl$/i.test(state[side].file)) {
    state = changed(state, { files: without(state.files, replaced) });
  }
  store.change(state);
}

export function takeOrComplain(...args: Parameters<typeof take>): void {
  take(...args).catch((error: unknown) => {
    showNotice('bad', `That could not be read as a file: ${messageOf(error)}`);
  });
}
