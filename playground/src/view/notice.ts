// A message about the page as a whole, such as a refused file or a damaged link.

import { button, html, part } from '../dom';
import type { Child } from '../dom';

export function clearNotice(): void {
  part('#notice').replaceChildren();
}

export function showNotice(tone: 'good' | 'bad', ...message: Child[]): void {
  const notice = html('div', { class: `notice ${tone}` }, html('div', {}, ...message), button('Close', clearNotice));
  part('#notice').replaceChildren(notice);
  notice.scrollIntoView({ block: 'nearest' });
}
