// The library's callers may have no type checker, so their options are checked when they come.
import { InputError } from '../base/input-error.ts';
import { isRecord } from '../base/json.ts';
import { didYouMean } from '../base/suggest.ts';

/** What an option must be: in words, and as a test. */
export type Expectation = readonly [words: string, isMet: (value: unknown) => boolean];

export const FLAG: Expectation = ['true or false', (value) => typeof value === 'boolean'];
export const TEXT: Expectation = ['a string', (value) => typeof value === 'string'];
export const LISTENER: Expectation = ['a function', (value) => typeof value === 'function'];
export const MAP: Expectation = ['a Map', (value) => value instanceof Map];
export const OBJECT: Expectation = ['an object', isRecord];
export const AMOUNT: Expectation = [
  'a positive number',
  (value) => typeof value === 'number' && value > 0,
];
export const COUNT: Expectation = [
  'a positive whole number',
  (value) => Number.isInteger(value) && (value as number) > 0,
];
export const TEXTS: Expectation = [
  'a list of strings',
  (value) => Array.isArray(value) && value.every((item) => typeof item === 'string'),
];
export const oneOf = (choices: readonly string[]): Expectation => [
  `one of ${choices.map((choice) => `'${choice}'`).join(', ')}`,
  (value) => choices.includes(value as string),
];

export function checkOptions(options: unknown, known: Readonly<Record<string, Expectation>>): void {
  if (!isRecord(options)) throw new InputError('the options must be an object');
  for (const [name, value] of Object.entries(options)) {
    if (value === undefined) continue;
    if (!Object.hasOwn(known, name))
      throw new InputError(
        `there is no option \`${name}\`.${didYouMean(name, Object.keys(known))}`,
      );
    const [words, isMet] = known[name];
    if (!isMet(value)) throw new InputError(`${name} must be ${words}`);
  }
}
