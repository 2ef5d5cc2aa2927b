import type { Counterexample, Coverage } from '../base/result.ts';

const MAX_LISTED = 8;

function exampleText({ calls: [call], state }: Counterexample): string {
  const given = state
    .filter(({ name }) => name !== 'ACCT_ID')
    .map(({ name, value }) => `${name} = ${value}`);
  return [
    `${call.call} from ${call.sender}${call.value === '0' ? '' : ` with ${call.value} wei`}`,
    ...given,
    ...(call.outcome ? [call.outcome] : []),
  ].join('\n        ');
}

/** What a contract's behaviours leave unsaid; nothing if that is nothing. */
export function coverageText({
  contract,
  functionsWithoutBehaviour: missing,
  uncoveredInputs,
  unknownSelectorsRevert: selectors,
}: Coverage): string | undefined {
  const more = missing.length > MAX_LISTED ? ` and ${missing.length - MAX_LISTED} more` : '';
  const lines = [
    ...(missing.length > 0
      ? [`no proved behaviour for ${missing.slice(0, MAX_LISTED).join(', ')}${more}`]
      : []),
    ...uncoveredInputs.map(({ function: signature, example }) =>
      example
        ? `no case of ${signature} covers\n        ${exampleText(example)}`
        : `could not tell whether the cases of ${signature} cover every input`,
    ),
    ...(selectors?.example
      ? [`an unknown selector does not revert:\n        ${exampleText(selectors.example)}`]
      : []),
    ...(selectors && !selectors.example && selectors.verdict !== 'proved'
      ? ['could not show that unknown selectors revert']
      : []),
  ];
  return lines.length > 0 ? [`coverage of ${contract}:`, ...lines].join('\n    ') : undefined;
}
