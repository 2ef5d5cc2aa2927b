// Tells a loop that never ends from one that is only long, by Brent's method: the frame comes back to an earlier configuration.
const memoryOf = ({ memory, memoryWordCount }) =>
  Buffer.from(memory._store.subarray(0, 32 * Number(memoryWordCount)));
const stackOf = ({ stack }) => stack.getStack().join();

export class CycleFinder {
  private jumps = 0;
  private nextSave = 64;
  private saved;

  /** Call at each conditional jump. `epoch` must change with anything outside the frame that the code can see. */
  isBack(frame, epoch) {
    const { saved } = this;
    const isSamePlace =
      saved?.frame === frame && saved.pc === frame.programCounter && saved.epoch === epoch;
    if (isSamePlace && saved.stack === stackOf(frame) && saved.memory.equals(memoryOf(frame)))
      return true;
    if (++this.jumps === this.nextSave) {
      this.nextSave *= 2;
      this.saved = {
        frame,
        epoch,
        pc: frame.programCounter,
        stack: stackOf(frame),
        memory: memoryOf(frame),
      };
    }
    return false;
  }
}
