// Making and finding elements. Text only ever enters the page as a text node, so it cannot become markup.

type Attributes = Record<string, string | number>;
export type Child = Node | string;

function fill<E extends Element>(element: E, attributes: Attributes, children: Child[]): E {
  for (const [name, value] of Object.entries(attributes)) {
    element.setAttribute(name, String(value));
  }
  element.append(...children);
  return element;
}

export function html<K extends keyof HTMLElementTagNameMap>(tag: K, attributes: Attributes = {}, ...children: Child[]) {
  return fill(document.createElement(tag), attributes, children);
}

export function svg<K extends keyof SVGElementTagNameMap>(tag: K, attributes: Attributes = {}, ...children: Child[]) {
  return fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);
}

export function button(label: string, onClick: () => void, attributes: Attributes = {}): HTMLButtonElement {
  const element = html('button', { type: 'button', ...attributes }, label);
  element.addEventListener('click', onClick);
  return element;
}

/** Returns an element that index.html is known to have. */
export function find<E extends Element>(type: new () => E, selector: string, root: ParentNode = document): E {
  const element = root.querySelector(selector);
  if (!(element instanceof type)) {
    throw new Error(`the page lacks ${selector}`);
  }
  return element;
}

export function part(selector: string, root: ParentNode = document): HTMLElement {
  return find(HTMLElement, selector, root);
}

/** Replaces what an element holds. If a control in it had the focus, the new one with the same data-key gets it. */
export function refill(element: Element, ...children: Child[]): void {
  const key = element.contains(document.activeElement) ? document.activeElement?.getAttribute('data-key') : null;
  element.replaceChildren(...children);
  if (key) {
    element.querySelector<HTMLElement>(`[data-key="${CSS.escape(key)}"]`)?.focus({ preventScroll: true });
  }
}

/** Hands a file to the browser's downloads. */
export function save(name: string, contents: Blob): void {
  const url = URL.createObjectURL(new Blob([contents], { type: 'application/octet-stream' }));
  html('a', { href: url, download: name }).click();
  const downloadStartsWithinMs = 60_000;
  setTimeout(() => {
    URL.revokeObjectURL(url);
  }, downloadStartsWithinMs);
}

/** Copies text, and reports whether the browser allowed it, which it does only on https and localhost. */
export async function copy(text: string): Promise<boolean> {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    return false;
  }
}
