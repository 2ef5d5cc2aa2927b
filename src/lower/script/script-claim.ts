// One part of a script as a claim, whose stages are its messages.
import { Map as SharedMap } from 'immutable';
import { boundedLength, encodeCall, fits } from '../../contract/abi-encoding.ts';
import type { AbiType } from '../../contract/contract.ts';
import { describeOutcome } from '../../contract/outcomes.ts';
import type { Value } from '../../contract/values.ts';
import {
  Bytes,
  type Environment,
  InfeasiblePath,
  type Machine,
  run,
  Store,
  Stuck,
  withAccount,
} from '../../kernel/evm/index.ts';
import type { Claim, ClaimPath, Stage } from '../../kernel/proof/index.ts';
import { apply, type Bool, flag } from '../../kernel/term/index.ts';
import { BLOCK_FIELDS, type BlockName, type Expr, SELF } from '../../spec/expression.ts';
import {
  type SendStatement,
  type Statement,
  type StatementOf,
  statementsIn,
} from '../../spec/protocol.ts';
import type { CellReference } from '../cells.ts';
import { unknownEnvironment } from '../environment.ts';
import { anyRequest, anySender, type Request, tell } from '../protocol/calls.ts';
import { creationOf } from '../protocol/deployment.ts';
import { decodeAll, unknownResults } from '../protocol/functions.ts';
import {
  ghostSymbol,
  persistentGhosts,
  withPersistentGhosts,
  withTable,
} from '../protocol/ghost-values.ts';
import { witness } from '../protocol/goals.ts';
import { variablesOf } from '../protocol/scopes.ts';
import {
  anyState,
  type ContractParty,
  newScene,
  partyNamed,
  seekingWitness,
  stateOf,
} from '../protocol/state.ts';
import { agendaOf, Interpreter, type Progress } from '../protocol/statements.ts';
import { presentation, tellEvent, tellStart } from '../protocol/story.ts';
import type { Scene } from '../scene.ts';
import { afterHavoc, withinFrame, withStored } from './havoc.ts';
import type { Answer, Frame, Occasion, ScriptSetting } from './interventions.ts';
import { machineFor, shortcutsFor } from './messages.ts';

const PERSISTENT = 'the persistent ghosts';
const COUNT = 'the interventions that have left something open';
/** For a message that is not a stage, in which no loop is stopped. */
const MAX_STEPS = 200_000;
const MAX_NESTING = 4;
const LEAVES_OPEN = /^(havoc|send|answer)/;

interface ScriptProgress extends Progress {
  readonly scene: Scene;
  /** The interventions that are under way. */
  readonly within: readonly ('trigger' | 'handler')[];
  readonly answer?: Answer;
}

class ScriptRun extends Interpreter<ScriptSetting, ScriptProgress> {
  protected override finish(): void {
    const { setting, path, progress } = this;
    if (progress.within.length === 0 && !setting.covers && setting.needsWitness)
      witness(setting, path);
  }

  protected takeOwn(step: Statement): Stage | undefined {
    const { setting, path } = this;
    const { state, snapshots } = this.progress;
    const { world } = state;
    switch (step.kind) {
      case 'send':
        return this.send(step);
      case 'restore':
        tellEvent(1n, () => `restore ${step.name}`, path);
        this.setWorld(
          withPersistentGhosts(snapshots.get(step.name)!.world, persistentGhosts(world)),
        );
        break;
      case 'store':
        this.setWorld(
          this.read((own) =>
            withStored(
              world,
              own.reference(step.place) as CellReference,
              own.int(step.value),
              path,
            ),
          ),
        );
        break;
      case 'clear':
        this.setWorld(
          withAccount(world, partyNamed(state, step.account)!.index, { [step.space]: Store.zeros }),
        );
        break;
      case 'havocState': {
        const [only, except] = [step.only, step.except].map(
          (address) => address && this.word(address, 160),
        );
        this.setWorld(afterHavoc(state, { only, except }, this.fresh(step.label), setting, path));
        break;
      }
      case 'havocGhost':
        this.forgetGhost(step.name, this.fresh(step.label));
        break;
      case 'answer':
        this.answer(step);
        break;
      default:
        throw new Stuck(`a script cannot take \`${step.kind}\``);
    }
    return undefined;
  }

  private forgetGhost(name: string, label: string): void {
    const { state } = this.progress;
    const ghost = this.setting.ghosts.find((other) => other.name === name)!;
    const { index } = partyNamed(state, SELF)!;
    const symbol = ghostSymbol(ghost, index, ` after ${label}`);
    this.setWorld(withTable(state.world, index, ghost, (keys) => apply(symbol, keys)));
  }

  private answer({ outcome, values }: StatementOf<'answer'>): void {
    const given = values?.map(({ type, value }) => ({ type, value: this.fitted(type, value) }));
    this.update({ agenda: undefined, answer: { outcome, values: given } });
  }

  private fitted(type: AbiType, expression: Expr): Value {
    return this.read((own) => {
      const value = this.settledValue(expression, own);
      own.check(
        own.located(expression.span, () => fits(type, value, this.path)),
        'may not fit its type',
        expression.span,
      );
      return value;
    });
  }

  private requestOf(step: SendStatement): Request {
    const { setting, path, progress } = this;
    const { callee } = step;
    const [party, label] = [
      partyNamed(progress.state, step.account) as ContractParty,
      this.fresh(step.label),
    ];
    const common = {
      label,
      sender: step.sender ? this.word(step.sender, 160) : anySender(label),
      value: step.value ? this.word(step.value, 256) : 0n,
    };
    if (callee.kind === 'constructor')
      return {
        ...creationOf(party, progress.scene, { ...setting, purpose: 'refuting' }, path),
        ...common,
      };
    const abi = party.contract.abi.functions.find(
      ({ signature }) => signature === callee.signature,
    );
    if (callee.kind === 'any')
      return { ...anyRequest({ party, abi }, this.fresh(callee.name), setting, path), ...common };
    const { inputs, selector } = abi!;
    const tail = this.read((own) => (callee.tail ? own.bytes(callee.tail) : Bytes.empty));
    const args = callee.args.map((arg, i) => this.fitted(inputs[i].type, arg));
    return {
      ...common,
      party,
      abi,
      inputs,
      args: () => args,
      data: Bytes.concat(encodeCall(selector, inputs, args, path, boundedLength), tail),
    };
  }

  /** All messages are on one chain, and share nothing else of a block unless they say so. */
  private environmentOf({ block }: SendStatement, label: string): Environment {
    const fields = Object.entries(block).map(([name, field]) => [
      BLOCK_FIELDS[name as BlockName],
      this.word(field, 256),
    ]);
    return {
      ...unknownEnvironment(` of ${label}`),
      chainId: this.progress.state.environment.chainId,
      ...Object.fromEntries(fields),
    };
  }

  private occasionFor(label: string): Occasion {
    const { setting, progress } = this;
    const countIn = ({ notes }: Machine): number => (notes.get(COUNT) as number | undefined) ?? 0;
    const moment = (machine: Machine): string => `${label}/${countIn(machine)}`;
    return {
      setting,
      start: progress.state,
      moment,
      perform: (body, bindings, machine, by) => {
        if (progress.within.length >= MAX_NESTING)
          throw new Stuck('a summary leads back to itself');
        const world = withPersistentGhosts(machine.world, machine.notes.get(PERSISTENT));
        const inner = this.on(machine.path as ClaimPath, {
          state: { ...stateOf(progress.state, machine), world },
          agenda: agendaOf(body),
          locals: Object.entries(bindings).reduce(
            (known, [name, value]) => known.set(name, { value, checks: [] }),
            progress.locals,
          ),
          occasion: moment(machine),
          within: [...progress.within, by],
        });
        inner.goOn();
        const { state, answer } = inner.progress;
        const leavesOpen = statementsIn(body).some(({ kind }) => LEAVES_OPEN.test(kind));
        const notes = machine.notes.set(PERSISTENT, persistentGhosts(state.world));
        return {
          world: state.world,
          notes: leavesOpen ? notes.set(COUNT, countIn(machine) + 1) : notes,
          answer,
        };
      },
    };
  }

  /** The run on a path on which the message has ended. */
  private after(step: SendStatement, request: Request, end: Machine): this {
    const path = end.path as ClaimPath;
    const { status, output } = end.outcome!;
    const succeeds = status === 'success';
    if (!succeeds && !step.success) throw new InfeasiblePath();
    const later = this.on(path);
    later.setWorld(withPersistentGhosts(end.world, end.notes.get(PERSISTENT)));
    later.bindResults(step, request, succeeds, succeeds ? output : undefined);
    return later;
  }

  /** Without an output they may be anything. */
  private bindResults(
    { success, results }: SendStatement,
    { abi, label }: Request,
    succeeds: Bool,
    output?: Bytes,
  ): void {
    if (success) this.bind(success, succeeds);
    if (results.length === 0) return;
    const { outputs } = abi!;
    const { items } = output
      ? decodeAll(outputs, output, this.path)
      : unknownResults(outputs, (i) => `#result ${i} of ${label}`);
    results.forEach((name, i) => this.bind(name, items[i], outputs[i].type));
  }

  private skip(step: SendStatement, request: Request, frame: Frame): undefined {
    const { setting, path, progress } = this;
    const { party, label } = request;
    for (const assumption of frame.restsOn) path.relyOn(assumption);
    this.setWorld(withinFrame(progress.state, party, frame, label, setting, path));
    for (const name of frame.ghosts) this.forgetGhost(name, label);
    this.bindResults(step, request, flag(`#success of ${label}`));
    return undefined;
  }

  private send(step: SendStatement): Stage | undefined {
    const { setting, path, progress } = this;
    const request = this.requestOf(step);
    const { label } = request;
    const frame = path.isReplay ? undefined : setting.frames?.get(step);
    if (frame) return this.skip(step, request, frame);
    const isWatched = !progress.within.includes('trigger');
    const machine = machineFor(
      step,
      request,
      this.environmentOf(step, label),
      this.occasionFor(label),
      isWatched,
      path,
    );
    machine.notes = machine.notes.set(PERSISTENT, persistentGhosts(progress.state.world));
    const toItsEnd = (own: Machine): ScriptProgress => {
      run(own, MAX_STEPS);
      if (!own.outcome)
        throw new Stuck(`a call within a hook or a summary takes more than ${MAX_STEPS} steps`);
      return this.after(step, request, own).progress;
    };
    const isJoined =
      step.isView &&
      this.joined(machine, { copy: (from, own) => from.clone(own), finish: toItsEnd });
    if (isJoined) return undefined;
    if (progress.within.length > 0) return void (this.progress = toItsEnd(machine));
    tell(request, setting, path);
    return {
      machine,
      ...shortcutsFor(step, progress.state, setting),
      after: (end, later) => {
        if (end.outcome!.status !== 'success' && !step.success) return undefined;
        later.narrate(({ calls }) => {
          const shown = request.isCreation
            ? { ...end.outcome!, output: Bytes.empty }
            : end.outcome!;
          calls.at(-1)!.outcome = describeOutcome(
            shown,
            request.abi?.outputs ?? [],
            setting.context.contracts,
            later,
          );
        });
        return this.after(step, request, end).goOn();
      },
    };
  }
}

export function scriptClaim(setting: ScriptSetting): Claim {
  const { plan } = setting;
  const start = (path: ClaimPath): Stage | undefined => {
    const scene = newScene(setting, path, 'never');
    const state = anyState(setting, path, scene);
    tellStart(state, setting, path);
    return new ScriptRun(setting, path, {
      state,
      scene,
      agenda: agendaOf(plan.statements),
      outer: variablesOf(plan),
      locals: SharedMap(),
      snapshots: SharedMap(),
      within: [],
    }).goOn();
  };
  return {
    ...presentation(setting),
    title: setting.title,
    vacuity: setting.needsWitness ? 'no run gets to its end' : undefined,
    forWitness: () => scriptClaim(seekingWitness(setting)),
    start,
  };
}
