package dev.jointly.internal.engine.schedule;

import dev.jointly.error.Message;
import dev.jointly.error.Remedy;
import dev.jointly.error.TooCostlyException;
import dev.jointly.internal.engine.graph.ConnectedComponent;
import dev.jointly.internal.engine.plan.Goal;
import dev.jointly.internal.engine.plan.Outcome;
import dev.jointly.internal.engine.plan.PlanLimits;
import dev.jointly.internal.engine.plan.Planner;
import dev.jointly.internal.engine.plan.Program;
import dev.jointly.internal.engine.plan.Structure;
import java.util.LinkedHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Remembers the latest programs by structure, so that a model which comes back with new parameter
 * values is not planned again. Thread-safe.
 */
final class ProgramCache {
  /** Programs are forgotten, oldest first, once they have more steps and variables than this. */
  private static final long CAPACITY = 200_000;

  private record Key(Structure structure, Goal goal, PlanLimits limits) {
    // Written out, since a record's own methods cost a fresh JVM tens of milliseconds to link.
    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Key that
          && goal.marginals() == that.goal.marginals()
          && goal.draws() == that.goal.draws()
          && goal.factors() == that.goal.factors()
          && goal.kept().equals(that.goal.kept())
          && limits.maxBytes() == that.limits.maxBytes()
          && limits.device() == that.limits.device()
          && limits.failures() == that.limits.failures()
          && limits.setbacks() == that.limits.setbacks()
          && limits.shared() == that.limits.shared()
          && structure.equals(that.structure);
    }

    @Override
    public int hashCode() {
      return structure.hashCode() + goal.kept().hashCode();
    }
  }

  private final LinkedHashMap<Key, Program> programs = new LinkedHashMap<>(16, 0.75f, true);
  private long held;

  Program program(ConnectedComponent piece, Goal goal, PlanLimits limits) {
    Key key = new Key(new Structure(piece.graph()), goal, limits);
    Program known = recall(key);
    if (known != null) {
      return known;
    }
    Outcome outcome = Planner.plan(key.structure, goal, limits);
    if (outcome instanceof Outcome.TooLarge(double log2Operations)) {
      throw new TooCostlyException(
          Message.of(
              "the model is too large to sum exactly: the best order found takes about 2^%s"
                  + " operations, and no slicing fits it into %s; fix some variables with %s%s",
              Math.round(log2Operations),
              Amounts.bytes((double) limits.maxBytes()),
              Remedy.FIX_VARIABLES,
              log2Operations < 50 ? Message.of(", or raise %s", Remedy.RAISE_MEMORY_CAP) : ""));
    }
    return remember(key, ((Outcome.Planned) outcome).program());
  }

  private synchronized @Nullable Program recall(Key key) {
    return programs.get(key);
  }

  private synchronized Program remember(Key key, Program program) {
    if (programs.put(key, program) == null) {
      held += weight(program);
    }
    while (held > CAPACITY && programs.size() > 1) {
      held -= weight(programs.pollFirstEntry().getValue());
    }
    return program;
  }

  private static long weight(Program program) {
    return (long) program.steps().size() + program.order().length;
  }
}
