// Reads the comments above a test and its contract, and the `forge-config:` settings in them.
import { InputError } from '../../base/input-error.ts';
import { Datum } from '../../base/json.ts';
import { getOrCompute } from '../../base/maps.ts';
import type { SourceFile, Span } from '../../base/span.ts';
import { definitionOf, nodesIn } from '../../contract/ast.ts';
import type { AstNode } from '../../contract/contract.ts';
import { rangeOfNode, spanOfRange } from '../../contract/source-map.ts';
import type { Test } from './discovery.ts';

const COMMENT_OR_CODE = /\/\/.*|\/\*[^]*?\*\/|("(?:\\[^]|[^"\\])*"|'(?:\\[^]|[^'\\])*'|\w+|\S)/g;
const DOC_COMMENT = /^(?:\/\/\/(?!\/)|\/\*\*(?![*/]))/;
const codeEnds = new WeakMap<SourceFile, number[]>();

/** Where each token ends that is no comment. */
function codeEndsIn(file: SourceFile): number[] {
  return getOrCompute(codeEnds, file, () =>
    [...file.text.matchAll(COMMENT_OR_CODE)].flatMap(({ 1: code, index }) =>
      code ? [index + code.length] : [],
    ),
  );
}

/** The comments between a declaration and the code before it. */
function commentsAbove({ contract }: Test, declaration: AstNode | undefined): Span | undefined {
  const span = declaration && spanOfRange(contract.sources, rangeOfNode(declaration));
  if (!span) return undefined;
  const { file, start: end } = span;
  return { file, start: codeEndsIn(file).findLast((offset) => offset <= end) ?? 0, end };
}

const marksSought = new WeakMap<SourceFile, Map<string, boolean>>();

function mentions(file: SourceFile, mark: string): boolean {
  const sought = getOrCompute(marksSought, file, () => new Map<string, boolean>());
  return getOrCompute(sought, mark, () => file.text.includes(mark));
}

/** Which comments count: those of the contract alone, or those of the function too. */
export type Scope = 'contract' | 'function';

/**
 * Those above the test's contract, then those above the functions that `pick` finds from its
 * members of the test's name. None if no source has the `mark` that is sought.
 */
export function commentsOn(
  test: Test,
  mark: string,
  pick = (namesakes: AstNode[]): (AstNode | undefined)[] => [
    definitionOf(test.contract, test.abi) ?? namesakes[0],
  ],
): Span[] {
  const { contract, abi } = test;
  const isMentioned = [...contract.sources.values()].some(({ file }) => mentions(file, mark));
  const definition = isMentioned ? contract.definition() : undefined;
  if (!definition) return [];
  const namesakes = nodesIn(definition, 'nodes').filter(({ name }) => name === abi.name);
  return [definition, ...pick(namesakes)].flatMap(
    (declaration) => commentsAbove(test, declaration) ?? [],
  );
}

/**
 * forge reads doc comments only, goes by a function's name alone, and does not look into base
 * contracts.
 */
function commentsForForge(test: Test, scope: Scope): Span[] {
  return commentsOn(test, 'forge-config:', (namesakes) =>
    scope === 'function' ? namesakes : [],
  ).flatMap(({ file, start, end }) =>
    [...file.text.slice(start, end).matchAll(COMMENT_OR_CODE)]
      .filter(([comment]) => DOC_COMMENT.test(comment))
      .map(({ 0: comment, index }) => ({
        file,
        start: start + index,
        end: start + index + comment.length,
      })),
  );
}

/**
 * By `profile.section.key`. What stands above the function overrides what stands above its
 * contract.
 */
function inlineConfig(test: Test, scope: Scope = 'function'): Map<string, Datum> {
  return new Map(
    commentsForForge(test, scope).flatMap(({ file, start, end }) =>
      [...file.text.slice(start, end).matchAll(/forge-config:[ \t]*(.*?)[ \t]*(?:\*\/|$)/gm)].map(
        (line): [string, Datum] => {
          const span = {
            file,
            start: start + line.index,
            end: start + line.index + line[0].length,
          };
          const [, key, text] = /^([\w.-]+)\s*=\s*(\S.*)$/.exec(line[1]) ?? [];
          if (key === undefined)
            throw new InputError('expected a setting such as `default.fuzz.runs = 1000`', span);
          const value = /^\d[\d_]*$/.test(text)
            ? Number(text.replaceAll('_', ''))
            : /^(true|false)$/.test(text)
              ? text === 'true'
              : text.replace(/^["']|["']$/g, '');
          return [
            key.replace(/^[^.]*/, (profile) => profile.toLowerCase()).replace(/(?<=\..*)-/g, '_'),
            new Datum(value, () => span),
          ];
        },
      ),
    ),
  );
}

/** Finds what `forge-config:` comments say of a test, by a key such as `fuzz.runs`. */
export function inlineSettings(
  test: Test,
  profileName: string,
  scope?: Scope,
): (key: string) => Datum | undefined {
  const inline = inlineConfig(test, scope);
  return (key) =>
    [profileName, 'default']
      .map((name) => inline.get(`${name.toLowerCase()}.${key}`))
      .find(Boolean);
}

/**
 * The keys and sections, such as `fuzz`, that `forge-config:` comments set for a test in any
 * profile.
 */
export const inlineKeys = (test: Test): string[] =>
  [...inlineConfig(test).keys()].map((key) => key.split('.')[1] ?? key);
