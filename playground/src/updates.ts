// Keeps the results up to date: it runs the command for the newest state, and hands each part to its view.

import type { Run } from './answers';
import { commandOf, fileOf, missingFrom, pathOf, readFlags } from './command';
import type { Command } from './command';
import { Crashed, Engine, Stopped } from './engine';
import type { Picture } from './picture/picture';
import { sidesOf } from './state';
import type { Side, State } from './state';
import { showNetwork } from './view/network';
import type { TablePreview } from './view/preview';
import { clearProblem, showProblem } from './view/problem';
import type { Status } from './view/status';
import { showVerdict } from './view/verdict';
import { messageOf } from './words';

/** Work on an old state may go on for this long, because a new worker takes a while to start. */
const patienceMs = 700;

export interface Views {
  status: Status;
  picture: Picture;
  previews: Record<Side, TablePreview>;
}

const activities: Record<string, string> = {
  compile: 'Compiling and proving',
  verify: 'Comparing',
  prove: 'Proving',
  check: 'Checking',
};

/** Returns a text that differs between two states if their results may, apart from the contents of files. */
function summaryOf(state: State): string {
  const tables = sidesOf(state).map((side) => state[side].table);
  return JSON.stringify([commandOf(state).args, tables, state.options.output]);
}

export class Updates {
  private readonly engine: Engine;
  private latest?: State;
  private waiting?: State;
  private runningSince?: number;
  private patience?: number;

  constructor(
    program: WebAssembly.Module,
    private readonly views: Views,
  ) {
    this.engine = new Engine(program, (cells) => {
      views.status.count(cells);
    });
  }

  /** Asks for the results of a state, unless they are those that were last asked for. */
  request(state: State): void {
    if (this.latest?.files !== state.files || summaryOf(this.latest) !== summaryOf(state)) {
      this.rerun(state);
    }
  }

  rerun(state: State): void {
    this.latest = state;
    this.waiting = state;
    if (this.runningSince === undefined) {
      void this.work();
      return;
    }
    const left = this.runningSince + patienceMs - performance.now();
    this.patience ??= setTimeout(() => {
      this.engine.stop();
    }, left);
  }

  cancel(): void {
    if (this.runningSince !== undefined) {
      this.waiting = undefined;
      this.engine.stop();
    }
  }

  private async work(): Promise<void> {
    let outcome: 'current' | 'stale' | 'cancelled' = 'current';
    while (this.waiting) {
      const state = this.waiting;
      this.waiting = undefined;
      this.runningSince = performance.now();
      try {
        outcome = (await this.update(state)) ? 'current' : 'stale';
      } catch (error) {
        outcome = error instanceof Stopped ? 'cancelled' : 'stale';
        if (outcome === 'stale') {
          showProblem(state, messageOf(error));
        }
      }
      clearTimeout(this.patience);
      this.patience = undefined;
    }
    this.runningSince = undefined;
    this.views.status.finish(outcome, this.latest ? missingFrom(this.latest) : '');
  }

  /** Shows the results of a state, and reports whether there are any. */
  private async update(state: State): Promise<boolean> {
    const { status } = this.views;
    const command = commandOf(state);
    status.begin('Reading');
    await this.preview(state, command);
    if (missingFrom(state) !== '') {
      clearProblem();
      return false;
    }
    status.begin(activities[state.options.task] ?? 'Working');
    const run = await this.engine.call('run', command);
    const { error } = run.document;
    if (error && error.kind !== 'impossible') {
      showProblem(state, error.message, await this.sideAtFault(state, command, error.message));
      return false;
    }
    clearProblem();
    const listed = await this.engine.call('layers', {}).catch(tolerate);
    const layers = typeof listed === 'string' ? null : listed; // a weight may be beyond floats
    showVerdict(state, run);
    showNetwork(run.document, layers);
    status.begin('Drawing', 'picture');
    this.views.picture.show(state, await this.scene(state, run), layers);
    return true;
  }

  private async preview(state: State, { files }: Command): Promise<void> {
    for (const side of sidesOf(state)) {
      const name = fileOf(state, side);
      const request = { path: pathOf(name), flags: readFlags(state[side]), files };
      const preview = files.get(name)?.size ? await this.engine.call('preview', request).catch(tolerate) : null;
      this.views.previews[side].show(typeof preview === 'string' ? null : preview); // the run says what is wrong
    }
  }

  /** Returns the scene of a run, or why there is none. */
  private scene(state: State, { document }: Run) {
    const request = { output: Math.trunc(Number(state.options.output)) || 0, witness: document.witness ?? [] };
    return this.engine.call('scene', request).catch(tolerate);
  }

  /** A message calls both formulas "the formula". It is about the first if it stays the same without the second. */
  private async sideAtFault(state: State, { files }: Command, message: string): Promise<Side> {
    if (sidesOf(state).length === 1 || !message.startsWith('the formula')) {
      return 'first';
    }
    if (state.first.kind !== 'formula') {
      return 'second';
    }
    const alone = await this.engine.call('run', { args: ['verify', '-e', state.first.formula, 'no/file'], files });
    return alone.document.error?.message === message ? 'first' : 'second';
  }
}

/** Returns the message of an error after which the worker goes on, and passes on any other. */
function tolerate(error: unknown): string {
  if (error instanceof Stopped || error instanceof Crashed) {
    throw error;
  }
  return messageOf(error);
}
