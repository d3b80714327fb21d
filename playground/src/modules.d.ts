// Modules that tools/playground gives to the bundler.

/** Go's own wasm_exec.js. */
declare module 'go-runtime';

/** The text of a file in the repository's folder of examples. */
declare module 'examples/*' {
  const text: string;
  export default text;
}
