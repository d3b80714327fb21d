// Joins each named control to the field of that name, in both directions.

import { find, part } from '../dom';
import { sidesOf } from '../state';
import type { Side, Store } from '../state';

type Control = HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement;

function isChoice(control: Control): control is HTMLInputElement {
  return control.type === 'checkbox' || control.type === 'radio';
}

function valueOf(control: Control): string {
  return isChoice(control) && !control.checked ? '' : control.value;
}

function show(control: Control, value: string): void {
  if (isChoice(control)) {
    control.checked = control.value === value;
  } else if (control.value !== value) {
    // an assignment would move the caret
    control.value = value;
  }
}

function bind(controls: Control[], store: Store, group: Side | 'options'): void {
  for (const control of controls) {
    control.addEventListener('input', () => {
      store.change({ [group]: { [control.name]: valueOf(control) } });
    });
  }
  store.listen((state) => {
    const fields: Record<string, string> = state[group];
    for (const control of controls) {
      show(control, fields[control.name] ?? '');
    }
  });
}

/** Hides each element whose attribute, such as data-task="compile prove", does not list the value. */
function showOnly(root: ParentNode, attribute: string, value: string): void {
  for (const element of root.querySelectorAll<HTMLElement>(`[${attribute}]`)) {
    element.hidden = !element.getAttribute(attribute)?.split(' ').includes(value);
  }
}

/** Builds the editor of one source, and returns it. */
export function setUpSource(store: Store, side: Side): HTMLElement {
  const form = part(`#${side}`);
  form.append(find(HTMLTemplateElement, '#source').content.cloneNode(true));
  form.addEventListener('submit', (event) => {
    event.preventDefault();
  });
  bind([...form.querySelectorAll<Control>('[name]')], store, side);
  store.listen((state) => {
    const sides = sidesOf(state);
    const title = sides.length === 1 ? 'Function' : { first: 'First function', second: 'Second function' }[side];
    form.hidden = !sides.includes(side);
    form.ariaLabel = title;
    part('h2', form).textContent = title;
    showOnly(form, 'data-kind', state[side].kind);
  });
  return form;
}

export function setUpOptions(store: Store): void {
  const controls = [...document.querySelectorAll<Control>(':is(input, select)[name]')];
  bind(
    controls.filter((control) => !control.form),
    store,
    'options',
  );
  const derivation = find(HTMLDetailsElement, '#derivation');
  derivation.addEventListener('toggle', () => {
    store.change({ options: { explain: derivation.open ? 'true' : '' } });
  });
  store.listen(({ options }) => {
    showOnly(document, 'data-task', options.task);
    showOnly(document, 'data-lookup', options['lookup-dtype']);
    derivation.open = options.explain !== '';
    find(HTMLInputElement, '[name=claim]').disabled = options.property !== '';
  });
}
