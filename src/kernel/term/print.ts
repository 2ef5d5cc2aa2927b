import { numeral } from '../../base/numerals.ts';
import { knownHashNear, type Preimage, preimageOf, wordSize } from './hash.ts';
import { linear } from './linear.ts';
import { not } from './logic.ts';
import { magnitude, POW256 } from './range.ts';
import {
  type Bool,
  hasOp,
  type Int,
  intArgs,
  isConstant,
  type Node,
  ownRange,
  type Term,
} from './term.ts';
import { SAFE_DEPTH } from './traverse.ts';

export interface PrintOptions {
  /** K's spelling (`+Int`, `andBool`) in place of Act's. */
  readonly k?: boolean;
  /** The user's name for a node. */
  readonly nameOf?: (node: Node, print: (term: Term) => string) => string | undefined;
}

enum Level {
  Connective,
  Not,
  Comparison,
  Bits,
  Sum,
  Product,
  Power,
  Atom,
}

interface Printed {
  readonly text: string;
  readonly level: Level;
}

/**
 * Shared subterms can make a term's text exponentially long; what lies past this many nodes is
 * shown as `...`.
 */
const MAX_PRINTED_NODES = 3000;

const K_SPELLING: Readonly<Record<string, string>> = {
  and: 'andBool',
  or: 'orBool',
  not: 'notBool',
  mod: 'modInt',
  divInt: 'divInt',
};
const BIT_SPELLING = { bitAnd: '&', bitOr: '|', bitXor: 'xor' } as const;

function constantText(value: bigint, k: boolean): Printed {
  const atom = (text: string): Printed => ({ text, level: Level.Atom });
  if (value < 0n)
    return {
      text: `${k ? '0 -Int ' : '-'}${bracket(constantText(-value, k), Level.Product)}`,
      level: Level.Sum,
    };
  const text = numeral(value);
  if (!text.includes('^')) return atom(text);
  return { text: k ? text.replace('^', '^Int') : text, level: Level.Power };
}

function bracket({ text, level }: Printed, least: Level): string {
  return level < least ? `(${text})` : text;
}

class Printer {
  private budget = MAX_PRINTED_NODES;
  private depth = 0;

  constructor(private readonly options: PrintOptions) {}

  readonly text = (term: Term): string => this.print(term).text;

  private spell(operator: string): string {
    return this.options.k ? (K_SPELLING[operator] ?? `${operator}Int`) : operator;
  }

  private infix(operator: string, level: Level, operands: readonly Printed[]): Printed {
    const isLeftAssociative = level === Level.Sum || level === Level.Product;
    const parts = operands.map((operand, i) =>
      bracket(operand, i === 0 && isLeftAssociative ? level : level + 1),
    );
    return { text: parts.join(` ${this.spell(operator)} `), level };
  }

  private call(name: string, args: readonly string[]): Printed {
    return { text: `${name}(${args.join(', ')})`, level: Level.Atom };
  }

  private print(term: Term): Printed {
    if (typeof term === 'boolean') return { text: String(term), level: Level.Atom };
    if (isConstant(term)) {
      const known = knownHashNear(term);
      return known?.value === term && known.size <= 64
        ? this.hash(known)
        : constantText(term, this.options.k ?? false);
    }
    const name =
      this.budget-- < 0 || this.depth > SAFE_DEPTH ? '...' : this.options.nameOf?.(term, this.text);
    if (name !== undefined) return { text: name, level: Level.Atom };
    this.depth++;
    const printed = this.node(term);
    this.depth--;
    return printed;
  }

  private hash({ size, words }: Preimage): Printed {
    return this.call(
      'keccak',
      words.map((word, i) =>
        wordSize(size, i) === 32
          ? this.text(word)
          : `packed(${wordSize(size, i)}, ${this.text(word)})`,
      ),
    );
  }

  private node(node: Node): Printed {
    const operands = (): Printed[] => node.args.map((arg) => this.print(arg));
    const args = intArgs(node);
    switch (node.op) {
      case 'variable':
      case 'flag':
        return { text: node.symbol.name.replace(/^@_?/, 'i'), level: Level.Atom };
      case 'apply':
        return this.call(node.symbol.label ?? node.symbol.name, args.map(this.text));
      case 'sum':
        return this.sum(node);
      case 'product':
        return this.infix('*', Level.Product, operands().sort(byText));
      case 'div':
        return this.infix(ownRange(args[0]).lo < 0n ? 'divInt' : '/', Level.Product, operands());
      case 'quot':
        return this.infix('/', Level.Product, operands());
      case 'mod':
        return args[1] === POW256
          ? this.call('chop', [this.text(args[0])])
          : this.infix('mod', Level.Product, operands());
      case 'pow':
        return this.infix('^', Level.Power, operands());
      case 'powWord':
        return this.call('chop', [this.infix('^', Level.Power, operands()).text]);
      case 'bitAnd':
      case 'bitOr':
      case 'bitXor':
        return this.infix(BIT_SPELLING[node.op], Level.Bits, operands());
      case 'ite':
        return {
          text: `#if ${this.text(args[0])} #then ${this.text(args[1])} #else ${this.text(args[2])} #fi`,
          level: Level.Atom,
        };
      case 'keccak':
        return this.hash(preimageOf(node));
      case 'le':
      case 'eq':
        return this.comparison(node, false);
      case 'and':
        return this.infix('and', Level.Connective, operands().sort(byText));
      case 'not':
        return this.negation(node.args[0] as Node);
      case 'forall':
      case 'total':
      case 'keccakOf':
        return this.call(node.op === 'total' ? 'sum' : node.op, [
          `${this.text(args[0])} < ${this.text(args[1])}`,
          this.text(args[2]),
        ]);
    }
  }

  private negation(denied: Node): Printed {
    if (denied.op === 'le' || denied.op === 'eq') return this.comparison(denied, true);
    if (denied.op === 'and')
      return this.infix(
        'or',
        Level.Connective,
        denied.args.map((part) => this.print(not(part as Bool))).sort(byText),
      );
    return {
      text: `${this.spell('not')} ${bracket(this.print(denied), Level.Atom)}`,
      level: Level.Not,
    };
  }

  /** The summands whose coefficient has the given sign, without that sign. */
  private summands(term: Int, sign: bigint, constant: bigint): Printed[] {
    const { atoms, coefficients } = linear(term);
    const parts = atoms.flatMap((atom, i) => {
      const weight = coefficients[i] * sign;
      if (weight < 0n) return [];
      return [
        weight === 1n
          ? this.print(atom)
          : this.infix('*', Level.Product, [this.print(weight), this.print(atom)]),
      ];
    });
    return [
      ...parts.sort(byText),
      ...(constant * sign > 0n ? [this.print(magnitude(constant))] : []),
    ];
  }

  private joined(parts: readonly Printed[]): Printed {
    return parts.length > 1 ? this.infix('+', Level.Sum, parts) : (parts[0] ?? this.print(0n));
  }

  private sum(term: Int): Printed {
    const { constant } = linear(term);
    const added = this.joined(this.summands(term, 1n, constant));
    const subtracted = this.summands(term, -1n, constant);
    return subtracted.length === 0 ? added : this.infix('-', Level.Sum, [added, ...subtracted]);
  }

  /** Moves negative summands to the other side, and picks `<` where that saves a constant. */
  private comparison(node: Node, isDenied: boolean): Printed {
    const [form, limit] = node.args as [Node, bigint];
    const isStrict = node.op === 'le' && limit === -1n;
    const operators = node.op === 'eq' ? ['==', '=/='] : isStrict ? ['<', '>='] : ['<=', '>'];
    const constant = isStrict ? 0n : -limit;
    const name = hasOp(form, 'sum') ? this.options.nameOf?.(form, this.text) : undefined;
    const sides =
      name === undefined
        ? [1n, -1n].map((sign) => this.joined(this.summands(form, sign, constant)))
        : [{ text: name, level: Level.Atom }, this.print(-constant)];
    return this.infix(operators[Number(isDenied)], Level.Comparison, sides);
  }
}

const byText = (a: Printed, b: Printed): number => (a.text < b.text ? -1 : Number(a.text > b.text));

/** A term in the notation of specs. */
export function print(term: Term, options: PrintOptions = {}): string {
  return new Printer(options).text(term);
}
