// Drafted behaviours as the text of a spec file.
import type { Result } from '../base/result.ts';
import { plain, plural } from './words.ts';

const PREFACE = `// Drafted by kact from the code. These behaviours describe what the code does, bugs included, so that they prove shows nothing
// about whether it is right. Read each against what you meant, and where they differ, change the spec and let the proof fail.`;

/** A task that was stopped has no draft of its own. */
const textOf = ({ name, draft, reason }: Result): string =>
  draft ?? `// Not drafted: ${name}\n// ${reason?.replace(/\s+/g, ' ')}`;

export const specText = (results: readonly Result[]): string =>
  plain([PREFACE, ...results.map(textOf)].join('\n\n'));

export const behavioursIn = (results: readonly Result[]): number =>
  specText(results).match(/^(behaviour|failure) /gm)?.length ?? 0;

export function draftSummary(results: readonly Result[]): string {
  const [count, missing] = [
    behavioursIn(results),
    results.filter(({ verdict }) => verdict !== 'proved').map(({ name }) => name),
  ];
  const gaps =
    missing.length === 0 ? '' : ` Comments say what is missing for ${missing.join(', ')}.`;
  return `${plural(count, 'behaviour')} drafted and proved.${gaps}`;
}
