// What klab takes for granted in every act, or in acts of some kind.
import { asked, type Assumption } from '../../../kernel/evm/index.ts';
import type { SpecContext } from '../context.ts';
import type { Outline } from './outline.ts';

const ASSUMED = {
  always: [
    'klab: calldata is the selector and well-formed arguments, with any tail of up to 1.25e9 bytes.',
    'klab: the contract and each account with a `storage` section are different accounts, and no declared address is 1 to 9.',
    'klab: a variable named after another contract under `calls` is not zero.',
    'klab: the rules are those of Istanbul, and call depth is at most 1024.',
  ],
  gas: 'klab: gas suffices unless a condition names `VGas`.',
  distinctKeys: 'klab: the listed keys of one account are pairwise different.',
  notStatic: 'klab: the call is not static, since the act writes to storage.',
  nonces: 'klab: no creation fails because a nonce has reached its limit.',
  leastGas:
    'klab: a call has at least 3,000,000 gas, or what its `gas` and `fail_gas` sections ask for.',
  cleanSlots:
    'klab: the `Junk` values that slots had when the transaction began are those that they have at the call.',
};

export function klabAssumptions(
  { behaviour: act, conditioned }: Outline,
  generator: SpecContext['klab'],
): Assumption[] {
  const { storage, definitions } = act;
  const statements = [
    ...(conditioned.has('VGas') ? [] : [ASSUMED.gas]),
    ...ASSUMED.always,
    ...(generator === 'M' && storage.some(({ entries }) => entries.length > 1)
      ? [ASSUMED.distinctKeys]
      : []),
    ...(storage.some(({ creates, entries }) => creates || entries.some(({ after }) => after))
      ? [ASSUMED.notStatic]
      : []),
    ...(generator === 'D' && conditioned.has('VGas') && !act.name.name.endsWith('-oog')
      ? [ASSUMED.leastGas]
      : []),
    ...(storage.some(({ creates }) => creates) ? [ASSUMED.nonces] : []),
    ...(definitions.some(({ variable }) => variable.name.startsWith('Junk_'))
      ? [ASSUMED.cleanSlots]
      : []),
  ];
  return statements.map((statement) => asked('klab', statement));
}
