// The page's side of a worker.

import type { Calls, FromWorker } from './protocol';

/** Stopped is what a call fails with when its worker is ended on purpose. */
export class Stopped extends Error {}

/** Crashed is what a call fails with when the program cannot go on. */
export class Crashed extends Error {}

/** Loads and compiles the program. The site holds it compressed, so that its size does not depend on the server. */
export async function loadProgram(): Promise<WebAssembly.Module> {
  const response = await fetch('hinge.wasm.gzip');
  if (!response.ok || !response.body) {
    throw new Error(`the server answered ${response.status}`);
  }
  const bytes = response.body.pipeThrough(new DecompressionStream('gzip'));
  return WebAssembly.compileStreaming(new Response(bytes, { headers: { 'Content-Type': 'application/wasm' } }));
}

function crashMessage(log: string): string {
  if (/out of memory|stack (size|overflow)|allocat/i.test(log)) {
    return 'This is too large for the browser. Run the command line at the end of this page on your own machine.';
  }
  return `hinge stopped unexpectedly (${log.split('\n')[0] ?? ''}). Try the command line on your own machine.`;
}

/** Engine makes one call at a time, in a worker that it starts when it needs one. */
export class Engine {
  private worker?: Worker;
  private pending?: { resolve: (value: never) => void; reject: (error: Error) => void };

  constructor(
    private readonly program: WebAssembly.Module,
    private readonly onProgress: (cells: number) => void,
  ) {}

  call<K extends keyof Calls>(kind: K, request: Calls[K][0]): Promise<Calls[K][1]> {
    return new Promise((resolve, reject) => {
      this.pending = { resolve, reject };
      this.worker ??= this.start();
      this.worker.postMessage({ kind, ...request });
    });
  }

  /** Ends the call that is under way. Go cannot be interrupted on its one thread, so the whole worker goes. */
  stop(reason: Error = new Stopped()): void {
    this.worker?.terminate();
    this.worker = undefined;
    this.pending?.reject(reason);
    this.pending = undefined;
  }

  private start(): Worker {
    const worker = new Worker('worker.js');
    worker.onmessage = ({ data }: MessageEvent<FromWorker>) => {
      if (worker === this.worker) {
        this.receive(data);
      }
    };
    worker.onerror = (event) => {
      event.preventDefault();
      this.stop(new Crashed(crashMessage(event.message || 'its worker could not be loaded')));
    };
    worker.postMessage({ kind: 'start', program: this.program });
    return worker;
  }

  private receive(message: FromWorker): void {
    if ('cells' in message) {
      this.onProgress(message.cells);
    } else if ('crash' in message) {
      this.stop(new Crashed(crashMessage(message.crash)));
    } else if ('error' in message) {
      this.pending?.reject(new Error(message.error));
    } else {
      this.pending?.resolve(message.value as never);
    }
  }
}
