/** What a user may set for a fuzzing campaign, over the project's own settings. */
export interface FuzzOptions {
  readonly seed?: string | number;
  readonly runs?: number;
  readonly depth?: number;
  /** False leaves branches to chance. */
  readonly solver?: boolean;
}
