// What a pool asks of its provers.
import type { Observations } from '../base/disk.ts';
import type { PlainError } from '../base/processes.ts';
import type { Result } from '../base/result.ts';
import type { Attempt } from './attempt.ts';
import type { Plan, Snapshot } from './plan.ts';

export interface Order {
  readonly index: number;
  readonly name: string;
  /** In seconds. */
  readonly timeout: number;
  /** Results that it needs, by index. */
  readonly known: readonly (readonly [number, Result])[];
  /** Asks for the proof's steps. */
  readonly isTraced?: boolean;
}

export interface Requests {
  /** What was looked at before a fault tells where a repair may come from. */
  plan(
    snapshot: Snapshot,
  ): Promise<({ plan: Plan } | { fault: PlainError }) & { observations: Observations }>;
  load(snapshot: Snapshot): Promise<void>;
  run(order: Order): Promise<Attempt>;
}
