// The slider for the allowed error, which sets the text beside it.

import { find } from '../dom';
import type { Store } from '../state';

/** The stops, in percent of the output's range. The first asks for an exact network, and a finer error can be typed. */
const stops = [0, 0.1, 0.15, 0.2, 0.3, 0.5, 0.7, 1, 1.5, 2, 3, 5, 7, 10, 15, 20];

export function setUpSlider(store: Store): void {
  const slider = find(HTMLInputElement, '#error-slider');
  slider.max = String(stops.length - 1);
  slider.addEventListener('input', () => {
    const percent = stops[slider.valueAsNumber] ?? 0;
    store.change({ options: { 'max-error': percent === 0 ? '' : `${percent}%` } });
  });
  store.listen(({ options }) => {
    const text = options['max-error'].trim();
    const isShare = text === '' || text.endsWith('%');
    if (isShare) {
      const percent = parseFloat(text) || 0;
      slider.valueAsNumber = stops.findLastIndex((stop) => stop <= percent);
    }
    slider.classList.toggle('unused', !isShare);
    slider.ariaValueText = text || 'exact';
  });
}
