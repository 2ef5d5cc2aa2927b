// Reads the `forge-config:` comments above a test and its contract.
import { nodesIn } from '../solidity/ast.ts';
import type { AstNode } from '../solidity/contract.ts';
import { rangeOfNode, spanOfRange } from '../solidity/source-map.ts';
import { InputError } from '../source/input-error.ts';
import { Datum } from '../source/json.ts';
import type { Span } from '../source/span.ts';
import type { Test } from './discovery.ts';
import { definitionOf } from './inputs.ts';

/** The comment that ends where a declaration begins. */
function commentAbove({ contract }: Test, declaration: AstNode | undefined): Span | undefined {
  const span = declaration && spanOfRange(contract.sources, rangeOfNode(declaration));
  if (!span) return undefined;
  const { file } = span;
  const code = file.text.slice(0, span.start).trimEnd();
  if (code.endsWith('*/')) return { file, start: code.lastIndexOf('/*'), end: code.length };
  const lines = code.split('\n');
  const kept = lines.slice(0, lines.findLastIndex((line) => !/^\s*(\/\/|$)/.test(line)) + 1);
  return { file, start: kept.join('\n').length, end: code.length };
}

/** By `profile.section.key`. What stands above the function overrides what stands above its contract. */
function inlineConfig(test: Test): Map<string, Datum> {
  const { contract, abi } = test;
  if (![...contract.sources.values()].some(({ file }) => file.text.includes('forge-config:'))) return new Map();
  const definition = contract.definition();
  const declarations = [
    definition,
    definition && (definitionOf(contract, abi) ?? nodesIn(definition, 'nodes').find(({ name }) => name === abi.name)),
  ];
  return new Map(
    declarations
      .flatMap((declaration) => commentAbove(test, declaration) ?? [])
      .flatMap(({ file, start, end }) =>
        [...file.text.slice(start, end).matchAll(/forge-config:[ \t]*(.*?)[ \t]*(?:\*\/|$)/gm)].map((line): [string, Datum] => {
          const span = { file, start: start + line.index, end: start + line.index + line[0].length };
          const [, key, text] = /^([\w.-]+)\s*=\s*(\S.*)$/.exec(line[1]) ?? [];
          if (key === undefined) throw new InputError('expected a setting such as `default.fuzz.runs = 1000`', span);
          const value = /^\d[\d_]*$/.test(text)
            ? Number(text.replaceAll('_', ''))
            : /^(true|false)$/.test(text)
              ? text === 'true'
              : text.replace(/^["']|["']$/g, '');
          return [key.replaceAll('-', '_'), new Datum(value, () => span)];
        }),
      ),
  );
}

/** Finds what `forge-config:` comments say of a test, by a key such as `fuzz.runs`. */
export function inlineSettings(test: Test, profileName: string): (key: string) => Datum | undefined {
  const inline = inlineConfig(test);
  return (key) => [profileName, 'default'].map((name) => inline.get(`${name.replaceAll('-', '_')}.${key}`)).find(Boolean);
}
