// Says what is being worked on, and whether the results on the page are those of the present input.

import { part } from '../dom';
import { plural } from '../words';

/** Work that ends sooner is not worth a flicker. */
const quietMs = 250;

/** The outcome of the last update. "stale" follows an error or an input that is not complete. */
export type Outcome = 'current' | 'stale' | 'cancelled';

export class Status {
  private readonly results = part('#results');
  private readonly progress = part('#progress');
  /** What is being worked on, by the update and by a download. */
  private readonly activities = new Map<'update' | 'download', string>();
  private startedAt = 0;
  private cells = 0;
  private ticker?: number;

  /** Notes the start of a stage of an update. Until its end, the given part of the results is out of date. */
  begin(activity: string, outdated: 'all' | 'picture' = 'all'): void {
    if (outdated === 'picture' || this.results.dataset.state === 'cancelled') {
      part('#stale').hidden = true;
    }
    this.results.dataset.state = 'working';
    this.results.dataset.outdated = outdated;
    this.start('update', activity);
  }

  /** Notes the end of an update. The advice says what the visitor can do about a stale result. */
  finish(outcome: Outcome, advice: string): void {
    const hasResult = !part('#verdict').hidden;
    const cause = outcome === 'cancelled' ? 'Cancelled.' : advice || 'There is no result for this input.';
    const what = this.results.dataset.outdated === 'picture' ? 'picture' : 'result';
    this.results.dataset.state = outcome;
    if (outcome === 'current') {
      delete this.results.dataset.outdated;
    }
    part('#stale').hidden = outcome === 'current';
    part('#stale span').textContent = hasResult
      ? `${cause} The ${what} below is stale: it is the last good one.`
      : cause;
    part('#rerun').hidden = outcome !== 'cancelled';
    this.end('update');
  }

  start(job: 'update' | 'download', activity: string): void {
    if (this.activities.size === 0) {
      this.startedAt = performance.now();
      this.ticker = setInterval(() => {
        this.tick();
      }, quietMs);
    }
    this.activities.set(job, activity);
    this.cells = 0;
  }

  end(job: 'update' | 'download'): void {
    this.activities.delete(job);
    if (this.activities.size === 0) {
      clearInterval(this.ticker);
      this.progress.hidden = true;
    }
  }

  count(cells: number): void {
    this.cells = cells;
  }

  private tick(): void {
    const seconds = Math.floor((performance.now() - this.startedAt) / 1000);
    const figures = [this.cells > 0 && `${plural(this.cells, 'part')} searched`, seconds > 0 && `${seconds} s`];
    const activity = [...this.activities.values()].join(', ');
    part('#activity').textContent = `${activity}…`;
    part('#figures').textContent = figures.filter(Boolean).join(', ');
    part('#cancel').hidden = activity.startsWith('Loading');
    this.progress.hidden = false;
  }
}
