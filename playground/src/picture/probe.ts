// A point that follows the pointer or the arrow keys over an image.

import type { Frame } from './frame';

/** An arrow key moves the point by this many pixels. */
const stride = 10;

export const arrows: Partial<Record<string, [right: number, up: number]>> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, 1],
  ArrowDown: [0, -1],
};

/** Returns the values under the pointer. */
export function pointed(event: MouseEvent, image: Element, { x, y }: Frame): [number, number] {
  const box = image.getBoundingClientRect();
  return [x.clamp(x.value(event.clientX - box.left)), y.clamp(y.value(event.clientY - box.top))];
}

export function addProbe(image: SVGSVGElement, frame: Frame, key: string, visit: (x: number, y: number) => void): void {
  let at: [number, number] = [frame.x.value(frame.width / 2), frame.y.value(frame.height / 2)];
  const follow = (event: PointerEvent) => {
    at = pointed(event, image, frame);
    visit(...at);
  };
  image.tabIndex = 0;
  image.dataset.key = key;
  image.addEventListener('pointermove', follow);
  image.addEventListener('pointerdown', follow);
  image.addEventListener('keydown', (event) => {
    const arrow = arrows[event.key];
    if (arrow && event.target === image) {
      event.preventDefault();
      const { x, y } = frame;
      at = [x.clamp(x.value(x.pixel(at[0]) + stride * arrow[0])), y.clamp(y.value(y.pixel(at[1]) - stride * arrow[1]))];
      visit(...at);
    }
  });
}
