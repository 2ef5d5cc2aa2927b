// CVL's built-in rules, written in CVL for the contract at hand.
import type { Span } from '../../base/span.ts';
import type { AbiFunction, AbiType } from '../../contract/contract.ts';
import { ENV_FIELDS } from './meanings.ts';
import { parseCvl } from './parse/parse.ts';
import { Scene } from './scene.ts';
import type { AroundUnknownCode } from './summaries.ts';
import type { Command, Item, ItemOf } from './syntax.ts';
import { isWord, typeName } from './types.ts';
import { Unsupported } from './unsupported.ts';

interface Text {
  /** The rule, with the ghosts, functions and hooks that it needs. */
  readonly items: string;
  /** Commands that run before unknown code does, and after it in the same scope. */
  readonly before?: string;
  readonly after?: string;
}

const ANY_CALL = '(method f, env e, calldataarg args)';

/** A branch of `$look` that gives one result of a view as a number, or 2^256 if the view reverts. */
function lookAt(
  { signature, name, inputs, outputs }: AbiFunction,
  position: number,
  span: Span,
): string {
  const refuse = (): never => {
    throw new Unsupported(`\`viewReentrancy\` with the view \`${signature}\``, span);
  };
  const argument = (type: AbiType, i: number): string => {
    const chosen = `$argument(late, ${i})`;
    if (type.kind === 'bool') return `${chosen} == 1`;
    return isWord(type) ? `require_${typeName(type)}(${chosen})` : refuse();
  };
  const numberIn = ({ kind }: AbiType, result: string): string => {
    if (kind === 'array' || kind === 'tuple') return refuse();
    if (kind === 'bytes' || kind === 'string') return `keccak256(${result})`;
    return kind === 'bool' ? `(${result} ? 1 : 0)` : result;
  };
  const results = outputs.map(({ type }, i) => `${typeName(type)} r${i}`);
  const args = ['e', ...inputs.map(({ type }, i) => argument(type, i))];
  return `{
    (${results.join(', ')}) = currentContract.${name}@withrevert(${args.join(', ')});
    return lastReverted ? 2^256 : to_mathint(${numberIn(outputs[position].type, `r${position}`)});
  }`;
}

/**
 * It fails if at some call one view differs from the start and one differs from the end. The ghosts
 * choose these two, with their arguments.
 */
function viewReentrancy({ main }: Scene, span: Span): Text {
  const looks = main.contract.abi.functions
    .filter(({ mutability }) => mutability === 'view')
    .flatMap((view) => view.outputs.map((_, position) => lookAt(view, position, span)));
  const sameEnv = Object.keys(ENV_FIELDS).map((field, i) => `require e.${field} == $env(${i});`);
  return {
    items: `
persistent ghost $env(uint256) returns uint256;
persistent ghost $view(bool) returns uint256;
persistent ghost $argument(bool, uint256) returns mathint;
persistent ghost bool $hasLooked;
persistent ghost mapping(bool => mathint) $seen;

function $look(bool late) returns mathint {
  env e;
  ${sameEnv.join('\n  ')}
  ${looks.map((look, i) => `if ($view(late) == ${i}) ${look}`).join('\n  ')}
  return 0;
}

rule viewReentrancy${ANY_CALL} filtered { f -> f.contract == currentContract && !f.isView && !f.isPure } {
  $hasLooked = false;
  mathint before = $look(false);
  f(e, args);
  assert !$hasLooked || $seen[false] == before || $seen[true] == $look(true),
    "unknown code sees the views as they are before the call, or as they are after it";
}`,
    before: `
bool looks;
mathint ether = nativeBalances[currentContract];
if (looks) { $hasLooked = true; $seen[false] = $look(false); $seen[true] = $look(true); }`,
    // Ether that is sent back after the look is no part of the function's own work.
    after: 'require looks => nativeBalances[currentContract] == ether;',
  };
}

const TEXTS: Readonly<Record<string, ((scene: Scene, span: Span) => Text) | undefined>> = {
  sanity: () => ({ items: `rule sanity${ANY_CALL} { f(e, args); satisfy true; }` }),
  hasDelegateCalls: () => ({
    items: `
hook DELEGATECALL { assert false, "no call is delegated"; }
rule hasDelegateCalls${ANY_CALL} { f(e, args); assert true; }`,
  }),
  viewReentrancy,
};

const parse = (text: string): Item[] => parseCvl({ path: 'built-in rules', text }, false);

const commandsIn = (text = ''): readonly Command[] =>
  (parse(`function commands { ${text} }`)[0] as ItemOf<'function'>).body;

/** The rule that a `use builtin rule` stands for, in a scene that has what it needs. */
export function builtInRule(
  { name, filters, span }: ItemOf<'rule'>,
  scene: Scene,
): { rule: ItemOf<'rule'>; scene: Scene; around: AroundUnknownCode } {
  const text = TEXTS[name.name]?.(scene, span);
  if (!text) throw new Unsupported(`the built-in rule \`${name.name}\``, span);
  const items = parse(text.items);
  const rule = items.find((item) => item.kind === 'rule')!;
  return {
    rule: { ...rule, filters: [...rule.filters, ...filters] },
    scene: new Scene(scene.spec.with(items), scene.options),
    around: { before: commandsIn(text.before), after: commandsIn(text.after) },
  };
}
