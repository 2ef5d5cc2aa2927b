// The parts of a claim that only serve to show it.
import { shownEncodingName } from '../contract/any-encoding.ts';
import { describeCalldata } from '../contract/outcomes.ts';
import type { Claim } from '../kernel/proof/index.ts';
import type { Context } from '../spec/context.ts';

export type Presentation = Pick<Claim, 'nameOf' | 'sourceAt' | 'callText'>;

/** `nameOf` has the spec's own words for terms. */
export const presentedWith = (
  nameOf: NonNullable<Claim['nameOf']>,
  context: Context,
): Presentation => ({
  sourceAt: context.sources.spanAt,
  callText: (data, path) => describeCalldata(data, context.contracts, path),
  nameOf(node, print) {
    const name = nameOf(node, print) ?? (node.op === 'variable' ? node.symbol.name : undefined);
    return name && shownEncodingName(name);
  },
});
