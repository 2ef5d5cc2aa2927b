// Which code results are about, in words. The report's page runs this too.
import type { BuildIdentity, Result } from '../base/result.ts';

/** `{metadata: {appendCBOR: false}}` gives `appendCBOR false`. */
function leavesOf(settings: object): string[] {
  return Object.entries(settings).flatMap(([key, value]: [string, unknown]) =>
    typeof value === 'object' && value !== null
      ? leavesOf(value)
      : [value === true ? key : `${key} ${String(value)}`],
  );
}

function settingsText({
  optimizer: { enabled, runs, details } = {},
  ...others
}: NonNullable<BuildIdentity['settings']>): string {
  return [
    enabled ? `optimizer ${runs} runs` : 'no optimizer',
    ...leavesOf({ details: details ?? {}, ...others }),
  ].join(', ');
}

const toolsText = ({ compiler = 'an unknown compiler', settings, fork }: BuildIdentity): string =>
  `${compiler} (${settings ? settingsText(settings) : 'settings not recorded'}), run under ${fork}`;

const codeText = ({ contract, codeHash }: BuildIdentity): string => `${codeHash} ${contract}`;

const buildsOf = ({ build, comparison }: Result): BuildIdentity[] =>
  [build, build?.proxy, comparison?.secondBuild].filter((one) => one !== undefined);

export const buildTextsOf = (result: Result): string[] =>
  buildsOf(result).flatMap((build) => [toolsText(build), codeText(build)]);

/** Each compiler with its settings and fork once, and below it the hash of each contract's code. */
export function buildLines(results: readonly Result[]): string[] {
  const codes = new Map<string, Set<string>>();
  for (const build of results.flatMap(buildsOf))
    codes.set(
      toolsText(build),
      (codes.get(toolsText(build)) ?? new Set<string>()).add(codeText(build)),
    );
  return [...codes].flatMap(([tools, contracts]) => [
    `Code from ${tools}:`,
    ...[...contracts].map((code) => `  ${code}`),
  ]);
}
