// The worker runs the Go program of playground/wasm, and serves one request at a time.

import 'go-runtime';
import type { Answer, FromWorker, Request, ToWorker } from '../protocol';
import { contents, fs, furnish, log } from './files';

/** The Go runtime defines this class. */
declare class Go {
  importObject: WebAssembly.Imports;
  exit: (code: number) => void;
  run(instance: WebAssembly.Instance): Promise<void>;
}

/** The Go program defines this function. */
declare function hinge(request: string, progress: (cells: number) => void, done: (answer: string) => void): void;

/** The page could not show progress any faster. */
const progressPeriodMs = 100;

let started: Promise<void> | undefined;
let lastProgress = 0;

function send(message: FromWorker): void {
  postMessage(message);
}

async function start(program: WebAssembly.Module): Promise<void> {
  Object.assign(globalThis, { fs });
  const go = new Go();
  go.exit = () => {
    send({ crash: log });
  };
  void go.run(await WebAssembly.instantiate(program, go.importObject));
}

function reportProgress(cells: number): void {
  if (performance.now() - lastProgress > progressPeriodMs) {
    lastProgress = performance.now();
    send({ cells });
  }
}

async function serve(request: Request): Promise<Answer> {
  await started;
  if (request.kind === 'read') {
    return { value: contents(request.path) };
  }
  if ('files' in request) {
    await furnish(request.files);
  }
  const answer = await new Promise<string>((resolve) => {
    hinge(JSON.stringify(request), reportProgress, resolve);
  });
  return JSON.parse(answer) as Answer;
}

onmessage = ({ data }: MessageEvent<ToWorker>) => {
  if (data.kind === 'start') {
    started = start(data.program);
    return;
  }
  serve(data).then(send, (error: unknown) => {
    send({ crash: String(error) });
  });
};
