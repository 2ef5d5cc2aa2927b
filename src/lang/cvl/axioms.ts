// What is assumed of ghosts, at the start and after each havoc.
import type { Span } from '../../base/span.ts';
import { type Binder, type Expr, type ExprOf, fitting, partsIn } from '../../spec/expression.ts';
import { allOf, asCondition, choice } from './meanings.ts';
import type { ItemOf } from './syntax.ts';
import { isWord } from './types.ts';
import type { Writer } from './writer.ts';

type GhostSyntax = ItemOf<'ghost'>;

/**
 * An axiom that speaks of each entry of its ghost, as `forall address a. price(a) > 0` does. A
 * replay lists a few entries and takes the rest for zero, which would break it. So before the axiom
 * is assumed, the entries that break it are overwritten. A ghost that meets it stays as it is.
 */
interface EntryWise {
  readonly binders: readonly Binder[];
  readonly filters: readonly Expr[];
  readonly body: Expr;
  /** The reads of the ghost at the bound variables. There is at least one. */
  readonly entries: readonly ExprOf<'ghost'>[];
}

const isBoundBy = ({ name }: Binder, part: Expr): boolean =>
  part.kind === 'variable' && part.name === name;

function asEntryWise(axiom: Expr, ghost: GhostSyntax): EntryWise | undefined {
  const [binders, filters] = [[] as Binder[], [] as Expr[]];
  let body = axiom;
  for (; body.kind === 'quantifier' && body.quantifier === 'forall'; body = body.body) {
    binders.push(...body.binders);
    if (body.filter) filters.push(body.filter);
  }
  const entries = partsIn([body]).filter(
    (part): part is ExprOf<'ghost'> =>
      part.kind === 'ghost' &&
      part.name === ghost.name.name &&
      part.args.length === binders.length &&
      binders.every((binder) => part.args.some((key) => isBoundBy(binder, key))),
  );
  return binders.length > 0 && entries.length > 0 ? { binders, filters, body, entries } : undefined;
}

/** For `forall x. f(x) == e`, that is `e`. */
function definedValue(
  { filters, body, entries: [entry] }: EntryWise,
  ghost: GhostSyntax,
  { scene }: Writer,
): Expr | undefined {
  if (body.kind !== 'operator' || body.operator !== '==' || !body.args.includes(entry))
    return undefined;
  const [value, type] = [body.args.find((side) => side !== entry)!, scene.type(ghost.type)];
  const fits = isWord(type) && type.kind !== 'bool' ? [fitting(type, value)] : [];
  return choice(allOf([...filters, ...fits], body.span), value, entry);
}

/** For a condition that is the same at all keys, the value at any one key will do for the others. */
function sampledValue(
  { binders, filters, body, entries }: EntryWise,
  writer: Writer,
): Expr | undefined {
  const outside = partsIn([body], (part) => !(entries as readonly Expr[]).includes(part));
  const readsKeys = outside.some((part) => binders.some((binder) => isBoundBy(binder, part)));
  if (readsKeys || filters.length > 0) return undefined;
  for (const binder of binders) if ('type' in binder) writer.write({ kind: 'havoc', ...binder });
  writer.assume(body);
  return choice(body, entries[0], writer.let(entries[0]));
}

function fill(ghost: GhostSyntax, axiom: Expr, writer: Writer): void {
  const form = asEntryWise(axiom, ghost);
  const value = form && (definedValue(form, ghost, writer) ?? sampledValue(form, writer));
  if (value)
    writer.write({
      kind: 'update',
      ghost: form.entries[0],
      value,
      everywhere: form.binders,
      span: axiom.span,
    });
}

/** `isInitial` adds those that hold before the constructor. */
export function assumeAxioms(
  ghosts: readonly GhostSyntax[],
  isInitial: boolean,
  writer: Writer,
): void {
  const outermost = writer.with({ names: new Map() });
  const axioms = ghosts.flatMap((ghost) =>
    ghost.axioms
      .filter((axiom) => isInitial || !axiom.isInitial)
      .map(({ condition }) => ({
        ghost,
        axiom: asCondition(outermost.meaningOf(condition), condition.span),
      })),
  );
  for (const { ghost, axiom } of axioms) fill(ghost, axiom, writer);
  for (const { axiom } of axioms) writer.assume(axiom);
}

export function havocGhosts(ghosts: readonly GhostSyntax[], span: Span, writer: Writer): void {
  for (const { name } of ghosts)
    writer.write({ kind: 'havocGhost', name: name.name, label: writer.fresh('#havoc'), span });
  assumeAxioms(ghosts, false, writer);
}
