// The marks in a lesson that its reader and the playground's page both know.
import type { Token, Tokens } from 'marked';

/** Texts by the names of their files. */
export type Texts = Readonly<Record<string, string>>;

export const BLANK = '___';

const FILE_NAME = /^\w[\w.-]*\.(sol|act|k)$/;
const FOLD = /^<details>\s*<summary>(.*?)<\/summary>\s*$/;

export const isFileName = (name: string): boolean => FILE_NAME.test(name);

/** The label of the fold that this token opens, as in `<details><summary>Hint</summary>`. */
export const foldOpenedBy = ({ type, raw }: Token): string | undefined =>
  type === 'html' ? FOLD.exec(raw)?.[1] : undefined;

export const closesFold = ({ type, raw }: Token): boolean =>
  type === 'html' && raw.trim() === '</details>';

/** The name in a fence such as ```` ```solidity Token.sol ````. */
export const fileNameOf = (token: Token): string | undefined =>
  token.type === 'code' ? (token as Tokens.Code).lang?.split(/\s+/).at(1) : undefined;
