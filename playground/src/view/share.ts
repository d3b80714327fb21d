// Making a link to the state, and following one.

import { copy, html, part } from '../dom';
import { decode, encode } from '../link';
import type { Store } from '../state';
import { messageOf } from '../words';
import { showNotice } from './notice';

/** Takes the state from the page's address, if that has one. */
export async function followLink(store: Store): Promise<void> {
  try {
    const state = await decode(location.hash);
    if (state) {
      store.change(state);
    }
  } catch {
    showNotice('bad', 'This link is damaged, perhaps because it was cut short. Ask for it again.');
  }
}

async function share(store: Store): Promise<void> {
  const address = new URL(await encode(store.state), location.href).href;
  history.replaceState(null, '', address);
  const field = html('input', { 'readonly': '', 'value': address, 'aria-label': 'Link' });
  const outcome = (await copy(address)) ? 'The link is copied.' : 'Copy this link.';
  showNotice('good', `${outcome} It holds your function and its data, so whoever has it can read them.`, field);
}

export function setUpSharing(store: Store): void {
  addEventListener('hashchange', () => void followLink(store));
  part('#share').addEventListener('click', () => {
    share(store).catch((error: unknown) => {
      showNotice('bad', messageOf(error));
    });
  });
}
