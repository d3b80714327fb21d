// The row of examples, and the lesson of the one that was chosen.

import { button, part } from '../dom';
import { examples, startOf } from '../examples';
import type { Example } from '../examples';
import { changed } from '../state';
import type { Store } from '../state';

export function setUpLessons(store: Store): void {
  const buttons = examples.map((example) =>
    button(example.title, () => {
      store.change(startOf(example));
    }),
  );
  part('#examples').append(...buttons);
  let shown: Example | undefined;
  store.listen(({ options }) => {
    const chosen = examples.find(({ id }) => id === options.example);
    buttons.forEach((element, i) => {
      element.ariaPressed = String(examples[i] === chosen);
    });
    part('#lesson').hidden = !chosen;
    if (chosen && chosen !== shown) {
      showLesson(store, chosen);
    }
    shown = chosen;
  });
}

function showLesson(store: Store, example: Example): void {
  const steps = example.steps.map(([label, change]) =>
    button(label, () => {
      store.change(changed(startOf(example), change));
      if (change.options?.explain) {
        part('#network').scrollIntoView();
      } else {
        part('#verdict').scrollIntoView({ block: 'nearest' }); // on a phone it is far below
      }
    }),
  );
  part('#lesson p').textContent = example.lesson;
  part('#lesson .row').replaceChildren(...steps);
}
