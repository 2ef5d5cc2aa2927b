import { join } from 'node:path';

export const casesIn = (name) => join(import.meta.dirname, name);
export const callsOf = ({ counterexample }) =>
  counterexample.calls.map(({ call }) => call.replace(/\(.*/, ''));
