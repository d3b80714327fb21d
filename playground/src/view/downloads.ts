// The buttons for every format. Each runs the command again, with the file to write.

import { commandOf, flag, shellLine } from '../command';
import type { Command } from '../command';
import { button, html, part, save } from '../dom';
import { Engine, Stopped } from '../engine';
import { changed } from '../state';
import type { Options, State, Store } from '../state';
import { messageOf } from '../words';
import { commandBox } from './commandline';
import { entriesOf, reportList, warningsOf } from './report';
import type { Status } from './status';

type Group = 'network' | 'pieces' | 'proof';

interface Format {
  label: string;
  file: string;
  /** Returns the flags that only this kind of file takes. */
  flags?: (options: Options) => string[];
  /** The format holds only functions of one input. */
  curveOnly?: true;
}

const floats = (options: Options) => flag('dtype', options.dtype);

function lookup(options: Options): string[] {
  const dtype = options['lookup-dtype'];
  const steps = [...flag('in-step', options['in-step']), ...flag('out-step', options['out-step'])];
  return [...flag('dtype', dtype), ...(dtype === 'int32' ? steps : [])];
}

const formats: Record<Group, Format[]> = {
  network: [
    {
      label: 'ONNX',
      file: 'network.onnx',
      flags: (options) => [...floats(options), ...flag('layout', options.layout)],
    },
    { label: 'safetensors', file: 'network.safetensors', flags: floats },
    { label: 'NNet', file: 'network.nnet', flags: floats },
    { label: 'C', file: 'network.c', flags: floats },
    { label: 'C header', file: 'network.h', flags: floats },
    { label: 'Exact JSON', file: 'network.json' },
    { label: 'Formula', file: 'network.pwl' },
    { label: 'LP model', file: 'network.lp' },
    { label: 'SMT', file: 'network.smt2' },
    { label: 'LaTeX derivation', file: 'network.tex' },
  ],
  pieces: [
    { label: 'Lookup code', file: 'lookup.c', flags: lookup },
    { label: 'Lookup header', file: 'lookup.h', flags: lookup },
    { label: 'Table', file: 'pieces.csv', curveOnly: true },
    { label: 'Regions', file: 'pieces.json' },
    { label: 'LP model of pieces', file: 'pieces.lp' },
  ],
  proof: [{ label: 'Certificate', file: 'proof.json' }],
};

/** Returns the command that writes a file, and the file's name, which is not that of a source. */
function writing(state: State, group: Group, format: Format): [Command, string] {
  const task = group === 'pieces' ? 'pieces' : state.options.task;
  const { args, files } = commandOf(changed(state, { options: { explain: '' } }), task);
  let name = format.file;
  while (files.has(name)) {
    name = name.replace('.', '_out.');
  }
  args.push(...(format.flags?.(state.options) ?? []), group === 'proof' ? '--certificate' : '-o', name);
  return [{ args, files }, name];
}

/** Downloads has a worker of its own, so that typing neither waits for a file nor cancels it. */
export class Downloads {
  private readonly engine: Engine;
  private queue = Promise.resolve();
  private cancellations = 0;

  constructor(
    store: Store,
    program: WebAssembly.Module,
    private readonly status: Status,
  ) {
    this.engine = new Engine(program, (cells) => {
      status.count(cells);
    });
    for (const group of ['network', 'pieces', 'proof'] as const) {
      const buttons = formats[group].map((format) => {
        const attributes = { title: format.file, ...(format.curveOnly && { 'data-needs': 'curve' }) };
        return button(
          format.label,
          () => {
            this.enqueue(...writing(store.state, group, format));
          },
          attributes,
        );
      });
      part(`#downloads [data-needs=${group}] .formats`).append(...buttons);
    }
  }

  cancel(): void {
    this.cancellations++;
    this.engine.stop();
  }

  private enqueue(command: Command, name: string): void {
    const before = this.cancellations;
    this.queue = this.queue.then(() => (this.cancellations === before ? this.download(command, name) : undefined));
  }

  private async download(command: Command, name: string): Promise<void> {
    const line = commandBox(shellLine(command), `Copy the command that writes ${name}`);
    this.status.start('download', `Writing ${name}`);
    try {
      const run = await this.engine.call('run', command);
      const contents = await this.engine.call('read', { path: name });
      if (!contents) {
        throw new Error(run.document.error?.message ?? 'There is no proof, so there is no certificate.');
      }
      save(name, contents);
      const facts = entriesOf(run).answer.filter(({ label }) => ['Network', 'Proved', 'Wrote'].includes(label));
      part('#written').replaceChildren(reportList([...facts, ...warningsOf(run)]), line);
    } catch (error) {
      if (!(error instanceof Stopped)) {
        part('#written').replaceChildren(html('div', { class: 'problem' }, html('p', {}, messageOf(error))), line);
      }
    }
    this.status.end('download');
  }
}
