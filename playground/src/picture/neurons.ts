// Gives a neuron the same colour wherever it is shown, and lights it up everywhere when it is pointed at.

/** The style sheet has this many colours for neurons. */
const colours = 8;

export function neuronClass(layer: number, i: number): Record<string, string> {
  return { 'class': layer === 1 ? `neuron colour${i % colours}` : 'neuron', 'data-neuron': `${layer}-${i}` };
}

export function lightNeuronsUnderPointer(root: HTMLElement): void {
  root.addEventListener('pointerover', ({ target }) => {
    const pointed = target instanceof Element ? target.closest('[data-neuron]')?.getAttribute('data-neuron') : null;
    for (const element of root.querySelectorAll('[data-neuron]')) {
      element.classList.toggle('lit', element.getAttribute('data-neuron') === pointed);
    }
  });
}
