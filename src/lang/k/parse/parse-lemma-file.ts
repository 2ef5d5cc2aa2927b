import { codeOf } from '../../../base/fences.ts';
import { InputError } from '../../../base/input-error.ts';
import type { Identifier, SourceFile } from '../../../base/span.ts';
import { cachedParse } from '../../act/parse/grammar.ts';
import { Reader } from '../../act/parse/reader.ts';
import { spanIn, withoutComments } from '../../act/parse/text.ts';
import type { Attribute, LemmaFile, LemmaItem, Unreadable } from '../syntax.ts';
import { newInfixOperator } from './forms.ts';
import { LEMMA, type RuleBody, type SyntaxBody } from './lemma-builders.ts';
import { headOf, KEYWORDS, type Sentence, sentencesOf, splitRule } from './sentences.ts';
import * as errors from './errors.ts';

export interface LemmaParseOptions {
  /** A klab rule file: every code block of a Markdown file counts, and operators group as in K. */
  readonly klab?: boolean;
  /** Written for K itself: operators group as they do there, where kact would ask for brackets. */
  readonly kontrol?: boolean;
  /** The infix operators that other files declare. */
  readonly operators?: readonly string[];
  /**
   * False neither reads nor writes the cache. Spans from the cache point into an equal copy of the
   * file.
   */
  readonly cache?: boolean;
}

/** The rule by which K runs claims. kact needs none, so it is no lemma. */
const CLAIM_RUNNER =
  /^<k>\s*runLemma\s*\(\s*(\w+)\s*\)\s*=>\s*doneLemma\s*\(\s*\1\s*\)\s*(?:\.\.\.\s*)?<\/k>$/;

/**
 * Reads a .k file or the `k` fences of a Markdown file. A sentence that cannot be read becomes an
 * `unreadable` item; only a fault in the file's frame (a comment, a module, a `requires`) throws an
 * InputError.
 */
export function parseLemmaFile(file: SourceFile, options: LemmaParseOptions = {}): LemmaFile {
  const { klab = false, kontrol = false, operators = [], cache = true } = options;
  const parse = (): LemmaFile => {
    const sentences = codeOf(file, (tag) => klab || tag === 'k').flatMap((block) =>
      sentencesOf(withoutComments(block)),
    );
    return readSentences(sentences, klab || kontrol, operators);
  };
  return cache ? cachedParse(file, ['lemma', klab, kontrol, operators], parse) : parse();
}

function readSentences(
  sentences: readonly Sentence[],
  asInK: boolean,
  foreignOperators: readonly string[],
): LemmaFile {
  // Declarations come first, since a rule may use an operator that is declared below it.
  const plain = new Reader(LEMMA, {});
  const declarations = new Map(
    sentences
      .filter(({ keyword }) => keyword?.name === 'syntax')
      .map((s) => [s, declaration(s, plain)]),
  );
  const productions = [...declarations.values()].flatMap((item) =>
    item.kind === 'syntax' ? item.productions : [],
  );
  const operators = productions.flatMap((production) => newInfixOperator(production) ?? []);
  const reader = new Reader(LEMMA, { klab: asInK, operators: [...operators, ...foreignOperators] });

  const requires: LemmaFile['requires'][number][] = [];
  const modules: { name: Identifier; imports: Identifier[] }[] = [];
  const imports: Identifier[] = [];
  const items: LemmaItem[] = [];
  let open: (typeof modules)[number] | undefined;
  for (const sentence of sentences) {
    switch (sentence.keyword?.name) {
      case 'require':
      case 'requires':
        requires.push(plain.parse('Path', sentence.body));
        break;
      case 'module':
        if (open) throw errors.unclosedModule(open.name.span);
        modules.push((open = { name: plain.parse('ModuleName', sentence.body), imports: [] }));
        break;
      case 'endmodule':
        if (!open) throw errors.unopenedModule(sentence.span);
        open = undefined;
        break;
      case 'imports':
        (open?.imports ?? imports).push(plain.parse('ModuleName', sentence.body));
        break;
      default:
        if (sentence.keyword?.name === 'rule' && CLAIM_RUNNER.test(sentence.body.code)) break;
        items.push({
          ...(declarations.get(sentence) ?? statement(sentence, reader)),
          module: open?.name.name,
        });
    }
  }
  if (open) throw errors.unclosedModule(open.name.span);
  return { requires, modules, imports, items, operators };
}

function declaration(sentence: Sentence, reader: Reader): LemmaItem {
  try {
    return {
      kind: 'syntax',
      ...reader.parse<SyntaxBody>('Syntax', sentence.body),
      span: sentence.span,
    };
  } catch (error) {
    return unreadable(sentence, error);
  }
}

function statement(sentence: Sentence, reader: Reader): LemmaItem {
  const { keyword, body, span } = sentence;
  if (!keyword)
    return unreadable(
      sentence,
      errors.notASentence(spanIn(body, 0, /^\w+|^\S+/.exec(body.code)![0].length), KEYWORDS),
    );
  if (keyword.name !== 'rule' && keyword.name !== 'claim')
    return unreadable(sentence, errors.unsupportedSentence(keyword.span));

  const parts = splitRule(body);
  let { label } = parts;
  let attributes: Attribute[] = [];
  try {
    if (parts.attributes) attributes = reader.parse('Attributes', parts.attributes);
    const naming = attributes.find(({ name }) => name === 'label');
    if (naming?.argument) label ??= { name: naming.argument, span: naming.span };
    const equation = reader.parse<RuleBody>(
      keyword.name === 'rule' ? 'Rule' : 'Claim',
      parts.equation,
    );
    return { kind: keyword.name, label, ...equation, attributes, span };
  } catch (error) {
    return {
      ...unreadable(sentence, error),
      label,
      attributes,
      head: headOf(parts.equation, reader.options.operators ?? []),
    };
  }
}

function unreadable({ keyword, span }: Sentence, error: unknown): Unreadable {
  if (!(error instanceof InputError)) throw error;
  const fault = { message: error.message, span: error.span ?? span };
  return { kind: 'unreadable', keyword: keyword?.name, attributes: [], error: fault, span };
}
