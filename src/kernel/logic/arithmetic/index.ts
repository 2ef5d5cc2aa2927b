import type { Operator } from '../../term/index.ts';
import { unwrappedBranches } from './branches.ts';
import { bitOfMask, maskOfOneBit, maskWithBit, simplerMask } from './flags.ts';
import { convergedStep } from './newton.ts';
import { unwrappedScan } from './pieces.ts';
import type { Procedure } from './procedure.ts';
import { constantResidue } from './residues.ts';
import { lesserOfBoth, roundingTest } from './roots.ts';
import { tabulated } from './tables.ts';
import { highWord, noBorrow, wideQuotient } from './wide-quotient.ts';

export type { Context } from './procedure.ts';

/** The procedures for each operator, in the order in which they are tried. */
export const PROCEDURES: { readonly [Op in Operator]?: readonly Procedure[] } = {
  mod: [highWord, wideQuotient, constantResidue, unwrappedScan, bitOfMask],
  bitAnd: [simplerMask, maskOfOneBit],
  bitOr: [simplerMask],
  bitXor: [simplerMask],
  ite: [unwrappedBranches, lesserOfBoth, tabulated],
  eq: [maskWithBit],
  div: [convergedStep, lesserOfBoth, tabulated],
  le: [roundingTest, noBorrow],
};
