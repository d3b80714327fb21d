// Numbers and counts for a person.

export function plural(count: number, noun: string): string {
  return `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;
}

/** Returns a number with at most so many significant digits. */
export function brief(value: number, digits = 4): string {
  const rounded = Number(value.toPrecision(digits));
  const size = Math.abs(rounded);
  const isPlain = size === 0 || (size >= 1e-4 && size < 1e7) || digits > 7;
  return isPlain ? String(rounded) : rounded.toExponential().replace('e+', 'e');
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
