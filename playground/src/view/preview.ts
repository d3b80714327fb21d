// The top of a table, with a choice above each column.

import type { Column, Preview } from '../answers';
import { find, html, part, refill } from '../dom';
import type { Side, Source, Store } from '../state';

type Role = '' | 'x' | 'y';

const roleNames: Record<Role, string> = { '': 'unused', 'x': 'input', 'y': 'output' };

/** Returns what to call a column on the command line: its name, unless that could mean another. */
function referenceTo(column: Column, columns: Column[]): string {
  const namesakes = columns.filter(({ name }) => name.toLowerCase() === column.name.toLowerCase());
  const isClear = namesakes.length === 1 && !/^[+-]?\d*$/.test(column.name);
  return isClear ? column.name : String(column.position);
}

/** Returns the role of each column, including those that hinge takes for granted. */
function rolesOf(source: Source, columns: Column[]): Role[] {
  const roles = columns.map((column): Role => {
    const references = [String(column.position), referenceTo(column, columns)];
    const isListed = (role: 'x' | 'y') => source[role].split('\n').some((item) => references.includes(item));
    return (['x', 'y'] as const).find(isListed) ?? '';
  });
  const free = roles.flatMap((role, i) => (role === '' ? [i] : []));
  const isRowNumber = columns[0]?.name === '' && columns.some(({ name }) => name !== '');
  const inputIsPlain = source.y === '' ? columns.length === 2 : free.length === 1 || (free[0] === 0 && !isRowNumber);
  if (source.x === '' && inputIsPlain && free.length > 0) {
    roles[free.shift() ?? 0] = 'x';
  }
  if (source.y === '' && columns.length === 2 && free.length === 1) {
    roles[free[0] ?? 0] = 'y';
  }
  return roles;
}

export class TablePreview {
  private shown = '';

  constructor(
    private readonly store: Store,
    private readonly side: Side,
    private readonly form: HTMLElement,
  ) {
    part('[name=grid]', form).addEventListener('input', () => {
      store.change({ [side]: { x: '', y: '' } }); // a matrix has no columns to choose
    });
  }

  show(preview: Preview | null): void {
    const source = this.store.state[this.side];
    const hasSwitch = source.kind !== 'formula' && source.grid + source.scattered + source.slopes !== '';
    part('.preview', this.form).hidden = preview === null && !hasSwitch; // a switch that is on must stay in reach
    const summary = JSON.stringify([preview, source.x, source.y, source.grid, source.sheet]);
    if (summary === this.shown) {
      return; // a list that the visitor has open stays open
    }
    this.shown = summary;
    this.showSheets(preview?.sheets ?? [], source.sheet);
    const columns = preview?.columns ?? [];
    const roles = source.grid === '' ? rolesOf(source, columns) : [];
    const heads = columns.map((_, i) => this.head(columns, roles, i));
    const rows = (columns[0]?.cells ?? []).map((_, row) =>
      html('tr', {}, ...columns.map(({ cells }, i) => html('td', { class: roles[i] ?? '' }, cells?.[row] ?? ''))),
    );
    const head = source.grid === '' ? [html('thead', {}, html('tr', {}, ...heads))] : [];
    refill(part('.preview table', this.form), ...head, html('tbody', {}, ...rows));
  }

  private showSheets(sheets: string[], chosen: string): void {
    const list = find(HTMLSelectElement, '[name=sheet]', this.form);
    list.replaceChildren(new Option('the one with numbers', ''), ...sheets.map((name) => new Option(name, name)));
    list.value = chosen;
    part('.sheets', this.form).hidden = sheets.length < 2;
  }

  private head(columns: Column[], roles: Role[], at: number): HTMLElement {
    const { name = '', position = 0 } = columns[at] ?? {};
    const title = name || `column ${position}`;
    const choices = Object.entries(roleNames).map(
      ([role, label]) => new Option(label, role, false, role === roles[at]),
    );
    const list = html('select', { 'aria-label': `Use of ${title}`, 'data-key': position }, ...choices);
    list.addEventListener('input', () => {
      if (columns.length === 2) {
        roles.fill(''); // the other column takes the other role
      }
      roles[at] = list.value as Role;
      this.shown = ''; // hinge may overrule the choice, as when no input is left
      const listed = (role: Role) =>
        columns
          .filter((_, i) => roles[i] === role)
          .map((column) => referenceTo(column, columns))
          .join('\n');
      this.store.change({ [this.side]: { x: listed('x'), y: listed('y') } });
    });
    return html('th', { scope: 'col', class: roles[at] ?? '' }, html('div', { title }, title), list);
  }
}
