// A link holds the state in its fragment, which a browser does not send to the server.

import { filesInUse } from './command';
import { blank, blankOptions, blankSource, sidesOf } from './state';
import type { Side, Source, State } from './state';

const prefix = '#v1=';

/** Browsers take longer links, but mail and chat programs cut them. */
const maxLinkLength = 100_000;

/** A short link could otherwise unpack to more than the page can hold. */
const maxStateBytes = 1_000_000;

const tooLong = 'This is too much data for a link. Send the file and the command line instead.';

function toBase64(bytes: ArrayBuffer): string {
  const text = Array.from(new Uint8Array(bytes), (byte) => String.fromCharCode(byte)).join('');
  return btoa(text).replaceAll('+', '-').replaceAll('/', '_').replaceAll('=', '');
}

function fromBase64(text: string): Blob {
  const bytes = atob(text.replaceAll('-', '+').replaceAll('_', '/'));
  return new Blob([Uint8Array.from(bytes, (byte) => byte.charCodeAt(0))]);
}

function filled(fields: Record<string, string>): Record<string, string> {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== ''));
}

/** Returns what the page shows of a source. Text on its other tabs is not given away. */
function visible(state: State, side: Side): Source {
  const source = state[side];
  if (!sidesOf(state).includes(side)) {
    return blankSource;
  }
  const kind = source.kind as 'formula' | 'table' | 'file';
  return { ...source, formula: '', table: '', file: '', [kind]: source[kind] };
}

/** Returns the fragment for a state. */
export async function encode(state: State): Promise<string> {
  const files: [string, string][] = [];
  for (const [name, blob] of filesInUse(state)) {
    if (blob.size > maxStateBytes) {
      throw new Error(tooLong);
    }
    files.push([name, toBase64(await blob.arrayBuffer())]);
  }
  const first = filled(visible(state, 'first'));
  const second = filled(visible(state, 'second'));
  const json = new Blob([JSON.stringify({ first, second, options: filled(state.options), files })]);
  const packed = json.stream().pipeThrough(new CompressionStream('deflate'));
  const fragment = prefix + toBase64(await new Response(packed).arrayBuffer());
  if (json.size > maxStateBytes || fragment.length > maxLinkLength) {
    throw new Error(tooLong);
  }
  return fragment;
}

/** Returns the known fields of what a link holds. */
function known<T extends Record<string, string>>(defaults: T, given: Record<string, unknown>): T {
  const entries = Object.entries(defaults).map(([name, value]) => [
    name,
    typeof given[name] === 'string' ? given[name] : value,
  ]);
  return Object.fromEntries(entries) as T;
}

function limited(): TransformStream<Uint8Array, Uint8Array> {
  let size = 0;
  return new TransformStream({
    transform(chunk, controller) {
      size += chunk.length;
      if (size > maxStateBytes) {
        throw new Error('the link holds too much');
      }
      controller.enqueue(chunk);
    },
  });
}

/** Returns the state in a fragment, or null if it is not one of ours. It throws for one that is damaged. */
export async function decode(fragment: string): Promise<State | null> {
  if (!fragment.startsWith(prefix)) {
    return null;
  }
  const packed = fromBase64(fragment.slice(prefix.length)).stream();
  const json = packed.pipeThrough(new DecompressionStream('deflate')).pipeThrough(limited());
  const given = (await new Response(json).json()) as Record<Side | 'options', Record<string, unknown>> & {
    files: [string, string][];
  };
  const state = {
    first: known(blank.first, given.first),
    second: known(blank.second, given.second),
    options: known(blankOptions, given.options),
    files: new Map(given.files.map(([name, data]) => [name.replaceAll('/', '_'), fromBase64(data)])),
  };
  const kindsFit = [state.first, state.second].every(({ kind }) => ['formula', 'table', 'file'].includes(kind));
  if (!kindsFit || !['compile', 'verify', 'prove', 'check'].includes(state.options.task)) {
    throw new Error('the link names an unknown task or kind of source');
  }
  return state;
}
