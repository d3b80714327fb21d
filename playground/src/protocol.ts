// The messages between the page and its worker.

import type { Layers, Preview, Run, Scene } from './answers';

export type Files = ReadonlyMap<string, Blob>;

/** Calls gives, for each kind of request, what it takes and what it returns. */
export interface Calls {
  /** Runs the command in a folder that holds the files. */
  run: [{ args: string[]; files: Files }, Run];
  /** Returns a file that the last run wrote. */
  read: [{ path: string }, Blob | null];
  /** Draws the functions of the last run. */
  scene: [{ output: number; witness: string[] }, Scene];
  /** Lists the network of the last run, unless it is large. */
  layers: [object, Layers | null];
  /** Returns the top of a file, if that is a table. */
  preview: [{ path: string; flags: Record<string, string[]>; files: Files }, Preview | null];
}

export type Request = { [K in keyof Calls]: { kind: K } & Calls[K][0] }[keyof Calls];

/** The first message to a worker is the program, and each later one is a request. */
export type ToWorker = { kind: 'start'; program: WebAssembly.Module } | Request;

export type Answer = { value: unknown } | { error: string };

export type FromWorker = Answer | { cells: number } | { crash: string };
