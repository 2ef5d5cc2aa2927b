// Behaviours as tasks. Each needs those that it names under `calls`.
import { InputError } from '../base/input-error.ts';
import { locate, textOf } from '../base/span.ts';
import { didYouMean } from '../base/suggest.ts';
import type { SpecContext } from '../lang/act/context.ts';
import {
  type BehaviourSyntax,
  isBehaviour,
  nameOf,
  referenceName,
  type Spec,
  type SpecReference,
} from '../lang/act/syntax.ts';
import { checkBehaviour } from '../lower/behaviour/check.ts';
import { claimNames, type LinkedBehaviour } from '../lower/behaviour/linked.ts';
import { linkedFormOf } from '../tools/read-behaviour.ts';
import { precedentOf, proveBehaviour } from '../verify/behaviour.ts';
import { type Task, unlessFaulty } from './task.ts';

/** A behaviour, and the task that proves it. The former is absent if it cannot be read. */
interface ActTask {
  readonly behaviour?: LinkedBehaviour;
  readonly task: Task;
}

export class Behaviours {
  private readonly asWritten = new Map<BehaviourSyntax, ActTask>();
  private readonly asStatic = new Map<BehaviourSyntax, ActTask>();

  constructor(
    private readonly context: SpecContext,
    /**
     * The specs that were asked for, and then the rest of the project's, which are read only if a
     * name is missing.
     */
    private readonly specs: readonly Spec[],
    private readonly otherSpecs: () => readonly Spec[],
    /** Builds a task with what the project adds to it. It gets those that are only needed, too. */
    private readonly complete: (behaviour: BehaviourSyntax, build: () => Task) => Task,
  ) {}

  taskOf(behaviour: BehaviourSyntax): Task {
    return this.actTask(this.asWritten, behaviour, []).task;
  }

  /**
   * Outside klab an act says nothing of static calls, so a view function is proved for those as
   * well before it is applied.
   */
  calleeOf(behaviour: BehaviourSyntax, users: readonly BehaviourSyntax[] = []): ActTask {
    const written = this.actTask(this.asWritten, behaviour, users);
    const mutability = written.behaviour?.entryPoint.abi?.mutability;
    return !this.context.klab && (mutability === 'view' || mutability === 'pure')
      ? this.actTask(this.asStatic, behaviour, users)
      : written;
  }

  private named(reference: SpecReference, user: BehaviourSyntax): BehaviourSyntax {
    const name = referenceName(reference, user);
    const spec =
      this.specs.find((known) => nameOf(known) === name) ??
      this.otherSpecs().find((known) => nameOf(known) === name);
    if (!spec)
      throw new InputError(
        `there is no behaviour ${name}.${didYouMean(name, [...this.specs, ...this.otherSpecs()].map(nameOf))}`,
        reference.span,
      );
    if (!isBehaviour(spec))
      throw new InputError(
        `${name} is no behaviour, and only behaviours stand under \`calls\``,
        reference.span,
      );
    return spec;
  }

  private calleesOf(behaviour: BehaviourSyntax, users: readonly BehaviourSyntax[]): ActTask[] {
    const chain = [...users, behaviour];
    return [
      ...new Set(
        behaviour.calls.flatMap((reference) => {
          const callee = this.named(reference, behaviour);
          if (callee === behaviour && behaviour.pc) return [];
          if (!chain.includes(callee)) return [this.calleeOf(callee, chain)];
          throw new InputError(
            `these behaviours need each other: ${[...chain.slice(chain.indexOf(callee)), callee].map(nameOf).join(' calls ')}`,
            reference.span,
          );
        }),
      ),
    ];
  }

  private actTask(
    known: Map<BehaviourSyntax, ActTask>,
    written: BehaviourSyntax,
    users: readonly BehaviourSyntax[],
  ): ActTask {
    if (known.has(written)) return known.get(written)!;
    const { context } = this;
    const isStatic = known === this.asStatic;
    const heading = {
      name: nameOf(written) + (isStatic ? ' (static)' : ''),
      kind: written.kind,
      location: locate(written.span),
    };
    let behaviour: LinkedBehaviour | undefined;
    const build = (): Task => {
      const callees = this.calleesOf(written, users);
      const level = Math.max(0, ...callees.map((callee) => (callee.behaviour?.level ?? 0) + 1));
      const form = linkedFormOf(written, context);
      const circumstances = { ...form.circumstances, ...(isStatic && { mayBeStatic: true }) };
      const own = (behaviour = { ...form, circumstances, level });
      return {
        ...heading,
        claims: claimNames(own),
        needs: callees.map((callee) => callee.task),
        check: () => checkBehaviour(own, context),
        run(settings, resultOf) {
          const precedents = callees.map((callee) =>
            precedentOf(callee.behaviour, resultOf(callee.task)),
          );
          const outcome = proveBehaviour(own, precedents, context, settings);
          const conditions = written.assumptions.map(({ span }) => textOf(span));
          return conditions.length > 0 ? { ...outcome, conditions } : outcome;
        },
      };
    };
    const task = this.complete(written, () => unlessFaulty(heading, build));
    return known.set(written, { behaviour, task }).get(written)!;
  }
}
