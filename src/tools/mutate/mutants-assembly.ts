import {
  changeNumber,
  edit,
  rangeOf,
  swapTable,
  type Edit,
  type Node,
  type MutationSite,
  type SourceBytes,
} from './mutants-edit.ts';

const SWAPS = swapTable({
  'swap-arithmetic': {
    add: ['sub'],
    sub: ['add'],
    mul: ['div', 'add'],
    div: ['mul', 'mod'],
    sdiv: ['div'],
    mod: ['div'],
    smod: ['mod'],
    exp: ['mul'],
    addmod: ['mulmod'],
    mulmod: ['addmod'],
    shl: ['shr'],
    shr: ['shl'],
    sar: ['shr'],
  },
  'swap-comparison': {
    lt: ['gt', 'slt'],
    gt: ['lt', 'sgt'],
    slt: ['lt', 'sgt'],
    sgt: ['gt', 'slt'],
    eq: ['lt', 'gt'],
  },
  'swap-logic': { and: ['or'], or: ['and'], xor: ['or'] },
  'use-origin': { caller: ['origin'] },
});

/** Exchanging their arguments changes nothing, or repeats a swap above. */
const SYMMETRIC = new Set(['add', 'mul', 'and', 'or', 'xor', 'eq', 'lt', 'gt', 'slt', 'sgt']);

const OPPOSITES = new Map([
  ['lt', 'gt'],
  ['gt', 'lt'],
  ['slt', 'sgt'],
  ['sgt', 'slt'],
]);

function changeCall({ node, source }: MutationSite): Edit[] {
  const callee = node.functionName as Node;
  const name = source.text(callee);
  const args = node.arguments as Node[];
  const renamed = (other: string): string => source.rewritten(node, [callee, other]);
  const edits = (SWAPS.get(name) ?? []).map(([kind, other]) => edit(kind, node, renamed(other)));
  const opposite = OPPOSITES.get(name);
  if (opposite) edits.push(edit('swap-comparison', node, `iszero(${renamed(opposite)})`)); // < becomes <=
  if (name === 'iszero' || name === 'not')
    edits.push(edit('drop-unary', node, source.text(args[0])));
  if (args.length >= 2 && !SYMMETRIC.has(name)) {
    edits.push(
      edit(
        'swap-arguments',
        node,
        source.exchanged(node, args[args.length - 2], args[args.length - 1]),
      ),
    );
  }
  return edits;
}

export function assemblyEdits(site: MutationSite): Edit[] {
  const { node, source } = site;
  const condition = node.condition as Node;
  switch (node.nodeType) {
    case 'YulFunctionCall':
      return changeCall(site);
    case 'YulLiteral':
      return node.kind === 'number' ? changeNumber(site) : [];
    case 'YulIf':
      return [
        edit('negate-condition', condition, `iszero(${source.text(condition)})`),
        ...['1', '0'].map((constant) => edit('fix-condition', condition, constant)),
      ];
    case 'YulForLoop':
      return [edit('fix-condition', condition, '0')];
    case 'YulExpressionStatement':
    case 'YulAssignment':
    case 'YulBreak':
    case 'YulContinue':
    case 'YulLeave':
      return [edit('delete-statement', node, '{}')];
    default:
      return [];
  }
}

export function assemblyOf(block: Node, source: SourceBytes): Node {
  return (
    (block.AST as Node | undefined) ?? new AssemblyReader(source, rangeOf(block).start).block()
  );
}

/**
 * Before 0.6 solc gives no AST for assembly. This reads as much of one as mutation needs from text
 * known to compile.
 */
class AssemblyReader {
  private readonly tokens = /\/\/.*|\/\*[^]*?\*\/|("(?:\\.|[^"\\])*"|[\w$.]+|:=|\S)/g;
  private token = '';
  private tokenStart = 0;
  private takenEnd = 0;

  constructor(
    private readonly source: SourceBytes,
    start: number,
  ) {
    this.tokens.lastIndex = start;
    this.skipTo('{');
  }

  block(): Node {
    const start = this.tokenStart;
    const statements: Node[] = [];
    this.take();
    while (!this.accept('}')) statements.push(this.statement());
    return this.node('YulBlock', start, { statements });
  }

  private statement(): Node {
    const start = this.tokenStart;
    if (this.token === '{') return this.block();
    if (this.accept('if'))
      return this.node('YulIf', start, { condition: this.expression(), body: this.block() });
    if (this.accept('for')) {
      return this.node('YulForLoop', start, {
        pre: this.block(),
        condition: this.expression(),
        post: this.block(),
        body: this.block(),
      });
    }
    if (this.accept('switch'))
      return this.node('YulSwitch', start, { expression: this.expression() });
    if (['function', 'case', 'default'].includes(this.token)) {
      this.skipTo('{');
      return this.block();
    }
    const declares = this.accept('let');
    const expression = this.expression();
    if (expression.nodeType === 'YulFunctionCall')
      return this.node('YulExpressionStatement', start, { expression });
    while (this.accept(',')) this.take();
    if (!this.accept(':=')) return this.node('YulOther', start, {});
    return this.node(declares ? 'YulVariableDeclaration' : 'YulAssignment', start, {
      value: this.expression(),
    });
  }

  private expression(): Node {
    const start = this.tokenStart;
    if (/^\d/.test(this.take())) return this.node('YulLiteral', start, { kind: 'number' });
    const functionName = this.node('YulIdentifier', start, {});
    if (!this.accept('(')) return functionName;
    const args: Node[] = [];
    while (!this.accept(')')) if (!this.accept(',')) args.push(this.expression());
    return this.node('YulFunctionCall', start, { functionName, arguments: args });
  }

  private node(nodeType: string, start: number, fields: object): Node {
    return { nodeType, src: `${start}:${this.takenEnd - start}`, ...fields };
  }

  private take(): string {
    const taken = this.token;
    this.takenEnd = this.tokenStart + taken.length;
    let match = this.tokens.exec(this.source.searchable);
    while (match && match[1] === undefined) match = this.tokens.exec(this.source.searchable);
    if (!match) throw new Error('an assembly block runs past the end of its file');
    [this.token, this.tokenStart] = [match[1], match.index];
    return taken;
  }

  private accept(token: string): boolean {
    return this.token === token && this.take() === token;
  }

  private skipTo(token: string): void {
    while (this.token !== token) this.take();
  }
}
