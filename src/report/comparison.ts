// Two contracts, function by function.
import type { ComparedFunction, Comparison } from '../base/result.ts';

function gasText({ gas }: ComparedFunction): string {
  if (!gas) return '';
  const saved = gas[0] - gas[1];
  const change = saved === 0 ? '' : `, ${saved > 0 ? 'saves' : 'adds'} ${Math.abs(saved)}`;
  return `gas ${gas[0]} => ${gas[1]}${change}`;
}

/** A label and a text for each line. */
export function comparisonLines({
  storage,
  moved,
  relations,
  unmatched,
  functions,
}: Comparison): [string, string][] {
  const width = Math.max(...functions.map(({ name }) => name.length));
  const beside = (name: string, text: string): string => `${name.padEnd(width)}  ${text}`.trimEnd();
  const ofFunctions = functions.flatMap((compared): [string, string][] => {
    const { name, verdict, reason = '', counterexample, isOnlyRevertData } = compared;
    if (verdict === 'proved') return [['same', beside(name, gasText(compared))]];
    if (!counterexample) return [[verdict, beside(name, reason)]];
    const { statement, expected, actual } = counterexample.failure!;
    const sides = [expected, actual].filter((text) => text !== undefined);
    return [
      [
        'differs',
        beside(name, isOnlyRevertData ? 'only in the data of a revert' : `fails: ${statement}`),
      ],
      ...sides.map((text): [string, string] => ['', `  ${text}`]),
    ];
  });
  const matching = [
    `storage ${storage}`,
    ...(moved.length > 0
      ? [`moved: ${moved.join(', ')}. For a proxy's upgrade, use --upgrade`]
      : []),
    ...relations,
    ...(unmatched.length > 0 ? [`no partner: ${unmatched.join(', ')}`] : []),
  ];
  return [
    ...matching.map((text, i): [string, string] => [i === 0 ? 'matched' : '', text]),
    ...ofFunctions,
  ];
}
