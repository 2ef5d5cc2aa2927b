import { clock, workMeter } from '../../base/work.ts';
import { LimitError } from '../term/index.ts';

export class TimeoutError extends LimitError {
  constructor() {
    super('the time limit was reached');
  }
}

/**
 * A fast machine does more work than its time limit counts for, and shares are then cut from this
 * part of the whole.
 */
const LEAST_LEFT = 1 / 4;

/**
 * What a result may spend. The whole ends by the clock, at `--timeout`. Every part of it ends by a
 * count of work, in the seconds that the work would take on an idle core. So with
 * `Budget.of(120).share(1 / 2)` a strategy gives way to the next at the same step on every machine,
 * and load can only bring on the time limit itself.
 */
export class Budget {
  /**
   * How often one has been found spent. A verdict that this had a part in may change with the time
   * limit.
   */
  static overruns = 0;
  static readonly unlimited = Budget.of(Infinity);
  private readonly workSinceStart = workMeter();

  private constructor(
    private readonly timeout: number,
    /** By `clock`. */
    private readonly deadline: number,
    private readonly allowance = Infinity,
  ) {}

  static of(timeout: number, workLimit = Infinity): Budget {
    return new Budget(timeout, clock() + 1000 * timeout, workLimit);
  }

  get spent(): number {
    return this.workSinceStart();
  }

  private get left(): number {
    if (this.allowance < Infinity) return Math.max(0, this.allowance - this.spent);
    return Math.max(this.timeout - this.spent, LEAST_LEFT * this.timeout);
  }

  get millisecondsToDeadline(): number {
    return this.deadline - clock();
  }

  get isSpent(): boolean {
    const isSpent = this.spent >= this.allowance || this.millisecondsToDeadline <= 0;
    if (isSpent) Budget.overruns++;
    return isSpent;
  }

  check(): void {
    if (this.isSpent) throw new TimeoutError();
  }

  atMost(seconds: number): Budget {
    return new Budget(this.timeout, this.deadline, Math.min(seconds, this.left));
  }

  /** A part of what is left. */
  share(fraction: number): Budget {
    return this.atMost(fraction * this.left);
  }

  /** For work that results share, and that must get the same whichever asks first. */
  apart(seconds: number): Budget {
    return new Budget(this.timeout, this.deadline, Math.min(seconds, this.timeout / 2));
  }
}
