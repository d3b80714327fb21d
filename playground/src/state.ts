// All that a visitor has entered. Each field is the text of the control with that name, and a switch is "" or "true".

import type { Files } from './protocol';

/** The flags for reading one source, by their names on the command line. x and y hold one column on each line. */
export const noReadFlags = {
  'delimiter': '',
  'decimal': '',
  'header-row': '',
  'sheet': '',
  'x': '',
  'y': '',
  'grid': '',
  'scattered': '',
  'slopes': '',
  'between': '',
  'outside': '',
  'duplicates': '',
  'data-tol': '',
  'scaling': '',
  'select': '',
  'fix': '',
  'along': '',
};

/** kind says which of formula, table and file is in use. */
export const blankSource = { kind: 'formula', formula: '', table: '', file: '', ...noReadFlags };

export const blankOptions = {
  'example': '',
  'task': 'compile',
  'domain': '',
  'assume': '',
  'max-error': '',
  'max-knots': '',
  'side': '',
  'keep': '',
  'depth': '',
  'prune': '',
  'explain': '',
  'tol': '',
  'worst': '',
  'claim': '',
  'property': '', // the name of a .vnnlib file, which takes the place of the claim
  'certificate': '', // the name of the file to check
  'output': '0', // the one in the picture
  'dtype': '',
  'layout': '',
  'lookup-dtype': '',
  'in-step': '',
  'out-step': '',
};

export type Source = typeof blankSource;
export type Options = typeof blankOptions;
export type Side = 'first' | 'second';

export interface State {
  first: Source;
  second: Source;
  options: Options;
  files: Files;
}

/** Change names the fields that get new values. */
export interface Change {
  first?: Partial<Source>;
  second?: Partial<Source>;
  options?: Partial<Options>;
  files?: Files;
}

export const blank: State = { first: blankSource, second: blankSource, options: blankOptions, files: new Map() };

export function changed(state: State, change: Change): State {
  return {
    first: { ...state.first, ...change.first },
    second: { ...state.second, ...change.second },
    options: { ...state.options, ...change.options },
    files: change.files ?? state.files,
  };
}

/** Returns the sources that the task reads. */
export function sidesOf({ options }: State): Side[] {
  if (options.task === 'check') {
    return [];
  }
  return options.task === 'verify' ? ['first', 'second'] : ['first'];
}

/** Store holds the state, and tells its listeners of each change. */
export class Store {
  state = blank;
  private readonly listeners: ((state: State) => void)[] = [];

  listen(listener: (state: State) => void): void {
    this.listeners.push(listener);
  }

  change(change: Change): void {
    this.state = changed(this.state, change);
    for (const listener of this.listeners) {
      listener(this.state);
    }
  }
}
