import { DEFAULT_TIMEOUT } from './defaults.ts';
import type { ProofSettings } from './prove.ts';

/** The settings of work that shares one time limit, with a share of the time that is left now. */
export type Clock = (share?: number) => ProofSettings & { readonly timeout: number };

/** Starts on a share of the time limit. */
export function clock(settings: ProofSettings, whole = 1): Clock {
  const end = performance.now() + 1000 * whole * (settings.timeout ?? DEFAULT_TIMEOUT);
  return (share = 1) => ({ ...settings, timeout: (share * Math.max(0, end - performance.now())) / 1000 });
}
