// Starts the page: it joins the controls to the state, and the state to the worker.

import { part } from './dom';
import { loadProgram } from './engine';
import { examples, startOf } from './examples';
import { Picture } from './picture/picture';
import { Store } from './state';
import { Updates } from './updates';
import { setUpCommandLine } from './view/commandline';
import { Downloads } from './view/downloads';
import { setUpFiles } from './view/files';
import { setUpOptions, setUpSource } from './view/form';
import { setUpLessons } from './view/lessons';
import { TablePreview } from './view/preview';
import { followLink, setUpSharing } from './view/share';
import { setUpSlider } from './view/slider';
import { Status } from './view/status';
import { messageOf } from './words';

const store = new Store();
const status = new Status();

async function start(): Promise<void> {
  const loading = loadProgram();
  status.begin('Loading hinge');
  const previews = {
    first: new TablePreview(store, 'first', setUpSource(store, 'first')),
    second: new TablePreview(store, 'second', setUpSource(store, 'second')),
  };
  const picture = new Picture(store);
  setUpOptions(store);
  setUpSlider(store);
  setUpFiles(store);
  setUpLessons(store);
  setUpCommandLine(store);
  setUpSharing(store);
  store.change(startOf(examples[0]));
  await followLink(store);

  const program = await loading;
  const updates = new Updates(program, { status, picture, previews });
  const downloads = new Downloads(store, program, status);
  store.listen((state) => {
    updates.request(state);
  });
  part('#cancel').addEventListener('click', () => {
    updates.cancel();
    downloads.cancel();
  });
  part('#rerun').addEventListener('click', () => {
    updates.rerun(store.state);
  });
  updates.request(store.state);
}

start().catch((error: unknown) => {
  status.finish('stale', `hinge could not be loaded: ${messageOf(error)}. Reload the page to try again.`);
});
