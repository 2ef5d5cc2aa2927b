// In CVL `ecrecover` is any function, of which a spec may require what it needs.
import type { Span } from '../../base/span.ts';
import { ADDRESS, rangeOf, UINT256 } from '../../contract/values.ts';
import { asked } from '../../kernel/evm/index.ts';
import { builderAt, type Expr, SELF } from '../../spec/expression.ts';
import type { Ghost, Statement } from '../../spec/protocol.ts';
import type { Handler } from '../../spec/script.ts';
import { variableNamed } from './meanings.ts';

const INPUTS = ['#digest', '#v', '#r', '#s'].map((name) => ({ name, type: UINT256 }));

export const signerOf = (args: readonly Expr[], span: Span): Expr => ({
  kind: 'ghost',
  account: SELF,
  name: 'ecrecover',
  args,
  span,
});

export const signers = (contract: Ghost['contract']): Ghost => ({
  name: 'ecrecover',
  contract,
  keys: INPUTS,
  range: rangeOf(ADDRESS),
  isPersistent: true,
});

/** The precompile returns nothing for a signature that has no signer. */
export function recovering(span: Span): Handler {
  const value = signerOf(
    INPUTS.map(({ name }) => variableNamed(name, span)),
    span,
  );
  const returning = (...values: Expr[]): Statement[] => [
    {
      kind: 'answer',
      outcome: 'return',
      values: values.map((item) => ({ type: ADDRESS, value: item })),
      span,
    },
  ];
  return {
    calls: { kind: 'external', precompile: 1n, inputs: INPUTS },
    body: [
      {
        kind: 'if',
        condition: builderAt(span)('==', value, 0n),
        ifTrue: returning(),
        ifFalse: returning(value),
        span,
      },
    ],
    restsOn: asked('summary', '`ecrecover` is some function of its arguments.', 'ecrecover'),
  };
}
