// The command line for a state. The worker runs these very arguments, so the line on the page does the same.

import type { Files } from './protocol';
import { noReadFlags, sidesOf } from './state';
import type { Options, Side, Source, State } from './state';

export interface Command {
  args: string[];
  /** The files that it reads. */
  files: Files;
}

const switches = new Set(['grid', 'scattered', 'slopes', 'prune', 'explain', 'worst']);

/** These fit a formula too. The others stay in the state while a formula is shown, but are not passed on. */
const formulaFlags = new Set(['select', 'fix', 'along']);

/** These cannot fit pasted cells. */
const fileFlags = new Set(['sheet', 'data-tol', 'scaling']);

const taskFlags: Record<string, (keyof Options)[]> = {
  compile: ['domain', 'assume', 'max-error', 'max-knots', 'side', 'keep', 'depth', 'prune', 'explain'],
  pieces: ['domain', 'assume', 'max-error', 'max-knots', 'side', 'keep'],
  verify: ['domain', 'assume', 'tol', 'worst'],
  prove: ['domain', 'assume', 'claim'],
};

/** Returns the values of each flag for reading that applies to a source. */
export function readFlags(source: Source): Record<string, string[]> {
  const names = Object.keys(noReadFlags) as (keyof typeof noReadFlags)[];
  const fits = (name: string) =>
    source.kind === 'formula' ? formulaFlags.has(name) : source.kind === 'file' || !fileFlags.has(name);
  const given = names.filter((name) => fits(name) && source[name].trim() !== '');
  return Object.fromEntries(given.map((name) => [name, source[name].split('\n')]));
}

/** Returns the name of the file that holds a source, or "" for a formula. Pasted cells get a name that is free. */
export function fileOf(state: State, side: Side): string {
  const source = state[side];
  if (source.kind !== 'table') {
    return source.kind === 'file' ? source.file : '';
  }
  let stem = side === 'first' ? 'table' : 'second';
  while (state.files.has(`${stem}.csv`)) {
    stem += '_';
  }
  return `${stem}.csv`;
}

/** Returns a file's name as an argument that cannot be taken for a flag. */
export function pathOf(name: string): string {
  return name.startsWith('-') ? `./${name}` : name;
}

/** Returns a flag with its value, or nothing if it has none. */
export function flag(name: string, value: string): string[] {
  if (value.trim() === '') {
    return [];
  }
  return switches.has(name) ? [`--${name}`] : [`--${name}`, value];
}

function sourceArgs(state: State, side: Side, alone: boolean): string[] {
  const source = state[side];
  const args = source.kind === 'formula' ? ['-e', source.formula] : [pathOf(fileOf(state, side))];
  for (const [name, values] of Object.entries(readFlags(source))) {
    for (const value of values) {
      args.push(...(alone ? flag(name, value) : [side === 'first' ? '--left' : '--right', `${name}=${value}`]));
    }
  }
  return args;
}

/** A formula can use other files, and an ONNX model can keep its weights in them. */
function mayNameFiles(name: string): boolean {
  return /\.(pwl|onnx)(\.gz)?$/i.test(name);
}

/** Returns those of the visitor's files that the task may read. */
export function filesInUse(state: State): Files {
  const { task, certificate, property, domain } = state.options;
  const sources = sidesOf(state).map((side) => state[side]);
  const named = sources.filter(({ kind }) => kind === 'file').map(({ file }) => file);
  if (named.some(mayNameFiles)) {
    const forOtherTasks = [certificate, property, state.second.file];
    named.push(...[...state.files.keys()].filter((name) => !forOtherTasks.includes(name)));
  }
  named.push(domain.trim(), task === 'check' ? certificate : '', task === 'prove' ? property : '');
  const inFormula = (name: string) => sources.some(({ kind, formula }) => kind === 'formula' && formula.includes(name));
  return new Map([...state.files].filter(([name]) => named.includes(name) || inFormula(name)));
}

/** Returns the command for the state's task, or for another task on the same sources. */
export function commandOf(state: State, task = state.options.task): Command {
  const { options } = state;
  const sides = sidesOf(state);
  const files = new Map(filesInUse(state));
  const args = [task];
  for (const side of sides) {
    args.push(...sourceArgs(state, side, sides.length === 1));
    if (state[side].kind === 'table') {
      files.set(fileOf(state, side), new Blob([state[side].table]));
    }
  }
  if (task === 'check') {
    args.push(pathOf(options.certificate));
  }
  const hasProperty = task === 'prove' && options.property !== '';
  if (hasProperty) {
    args.push(pathOf(options.property));
  }
  const names = (taskFlags[task] ?? []).filter((name) => !(hasProperty && name === 'claim'));
  args.push(...names.flatMap((name) => flag(name, options[name])));
  return { args, files };
}

/** Returns a command as a line for a POSIX shell, in which every argument stays text. */
export function shellLine({ args }: Command): string {
  const quote = (arg: string) => (/^[\w./:,%+-][\w./:,%+=-]*$/.test(arg) ? arg : `'${arg.replaceAll("'", `'\\''`)}'`);
  return ['hinge', ...args.map(quote)].join(' ');
}

/** Returns what the visitor has yet to enter before the command can run, or "". */
export function missingFrom(state: State): string {
  const { task, claim, property, certificate } = state.options;
  for (const side of sidesOf(state)) {
    const source = state[side];
    const which = side === 'first' ? '' : ' for the second function';
    if (source.kind === 'formula' && source.formula.trim() === '') {
      return `Type a formula${which}.`;
    }
    if (source.kind === 'table' && source.table.trim() === '') {
      return `Paste cells${which}.`;
    }
    if (source.kind === 'file' && source.file === '') {
      return `Choose a file${which}.`;
    }
  }
  if (task === 'prove' && claim.trim() === '' && property === '') {
    return 'Type a claim.';
  }
  return task === 'check' && certificate === '' ? 'Choose a certificate.' : '';
}
