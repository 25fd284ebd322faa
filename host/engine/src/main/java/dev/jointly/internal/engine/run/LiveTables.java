package dev.jointly.internal.engine.run;

import dev.jointly.internal.engine.graph.CompensatedSum;
import dev.jointly.internal.engine.plan.Step;
import dev.jointly.kernels.Domain;
import dev.jointly.kernels.Workspace;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;

/** Copies out and in the tables that the steps of a slice have made, and that later steps read. */
record LiveTables(List<Step> steps, ScaledTable[] tables, Workspace workspace) {
  /**
   * Leaves the tables of some steps in a state that can be saved: bounds, not known to be tight.
   */
  void settle(int from, int to) {
    for (Step step : steps.subList(from, to)) {
      settle(step.inputs());
      settle(step.outputs());
    }
  }

  private void settle(int[] numbers) {
    for (int number : numbers) {
      ScaledTable table = tables[number];
      table.written(table.domain, table.scale, table.low, table.high);
    }
  }

  /** The bytes that a {@link #save} would take. */
  long bytes(int step) {
    return before(step).stream().mapToLong(table -> table.size * Double.BYTES).sum();
  }

  void save(int step, DataOutput out) throws IOException {
    for (ScaledTable table : before(step)) {
      out.writeBoolean(table.domain == Domain.LOG);
      ArrayCodec.write(out, table.scale.high(), table.scale.low(), table.low, table.high);
      for (long at = 0; at < table.size; at += ArrayCodec.RUN) {
        double[] run = new double[(int) Math.min(table.size - at, ArrayCodec.RUN)];
        workspace.read(table.start + at, run, run.length);
        ArrayCodec.write(out, run);
      }
    }
  }

  void restore(int step, DataInput in) throws IOException {
    for (ScaledTable table : before(step)) {
      Domain domain = in.readBoolean() ? Domain.LOG : Domain.LINEAR;
      double[] logs = ArrayCodec.doubles(in);
      table.written(domain, new CompensatedSum(logs[0], logs[1]), logs[2], logs[3]);
      for (long at = 0; at < table.size; ) {
        double[] run = ArrayCodec.doubles(in);
        workspace.write(table.start + at, run, run.length);
        at += run.length;
      }
    }
  }

  private List<ScaledTable> before(int step) {
    BitSet live = new BitSet();
    for (Step later : steps.subList(step, steps.size()).reversed()) {
      Arrays.stream(later.outputs()).forEach(live::clear);
      Arrays.stream(later.inputs()).forEach(live::set);
    }
    return live.stream().mapToObj(t -> tables[t]).toList();
  }
}
