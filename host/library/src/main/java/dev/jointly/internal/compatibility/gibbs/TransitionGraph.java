package dev.jointly.internal.compatibility.gibbs;

import dev.jointly.error.NoAnswerException;
import dev.jointly.error.NoJointException;
import dev.jointly.internal.compatibility.states.ConditionalLayout;
import dev.jointly.internal.compatibility.states.Digraph;
import dev.jointly.internal.compatibility.states.StateSpace;
import java.math.BigInteger;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** Where a sweep can go. A node is one conditional under one condition, about to be drawn from. */
public final class TransitionGraph implements Digraph {
  /**
   * The closed class, in which the sampler stays for ever.
   *
   * @param conditions for each update, the conditions that are recurrent
   * @param period after how many sweeps the distribution repeats itself; 1 if it converges
   * @param stall a condition outside it that has no distribution, in words
   */
  public record RecurrentClass(List<int[]> conditions, int period, Optional<String> stall) {}

  private final StateSpace space;
  private final List<GibbsUpdate> updates;
  private final int[] starts;

  private TransitionGraph(StateSpace space, List<GibbsUpdate> updates) {
    this.space = space;
    this.updates = updates;
    starts = new int[updates.size() + 1];
    for (int j = 0; j < updates.size(); j++) {
      starts[j + 1] = starts[j] + updates.get(j).layout().conditionCount();
    }
  }

  /** The one closed class of the sweep; a failure if there is none, or more than one. */
  public static RecurrentClass recurrentClass(StateSpace space, List<GibbsUpdate> updates) {
    if (updates.stream().noneMatch(update -> update.layout().conditional().hasZero())) {
      List<int[]> all =
          updates.stream()
              .map(u -> IntStream.range(0, u.layout().conditionCount()).toArray())
              .toList();
      return new RecurrentClass(all, 1, Optional.empty());
    }
    return new TransitionGraph(space, updates).search();
  }

  @Override
  public int size() {
    return starts[updates.size()];
  }

  @Override
  public int slots(int node) {
    return updates.get(phase(node)).layout().blockSize();
  }

  @Override
  public int target(int node, int slot) {
    int j = phase(node);
    int next = (j + 1) % updates.size();
    ConditionalLayout conditions = updates.get(j).layout();
    int state = conditions.state(node - starts[j], slot);
    return conditions.allows(state) ? starts[next] + updates.get(next).conditionOf(state) : -1;
  }

  private int phase(int node) {
    return Digraph.part(starts, node);
  }

  private RecurrentClass search() {
    int[] classes = closedClasses();
    int[] closed = IntStream.range(0, size()).filter(node -> classes[node] == node).toArray();
    if (closed.length == 0) {
      throw new NoJointException(
          "The sampler settles nowhere: from every start it comes to a condition that has no"
              + " distribution, such as "
              + stall().orElseThrow()
              + ".");
    }
    if (closed.length > 1) {
      throw new NoAnswerException(
          ("Where the sampler settles depends on where it starts: there are %s sets of states that"
                  + " it never leaves. One holds %s and another %s.")
              .formatted(closed.length, example(closed[0]), example(closed[1])));
    }
    List<int[]> conditions =
        IntStream.range(0, updates.size())
            .mapToObj(j ->
                IntStream.range(0, starts[j + 1] - starts[j])
                    .filter(condition -> classes[starts[j] + condition] >= 0)
                    .toArray())
            .toList();
    return new RecurrentClass(conditions, period(closed[0]) / updates.size(), stall());
  }

  /** The greatest common divisor of the lengths of the cycles through a node of a closed class. */
  private int period(int root) {
    int[] depths = new int[size()];
    int[] queue = new int[depths.length];
    depths[root] = 1;
    queue[0] = root;
    int period = 0;
    for (int next = 0, queued = 1; next < queued && period != updates.size(); next++) {
      int node = queue[next];
      for (int slot = 0, end = slots(node); slot < end; slot++) {
        int to = target(node, slot);
        if (to >= 0 && depths[to] == 0) {
          depths[to] = depths[node] + 1;
          queue[queued++] = to;
        } else if (to >= 0 && depths[to] <= depths[node]) {
          BigInteger length = BigInteger.valueOf(depths[node] + 1L - depths[to]);
          period = length.gcd(BigInteger.valueOf(period)).intValue();
        }
      }
    }
    return period;
  }

  /** A condition with no distribution, to which some draw leads. */
  private Optional<String> stall() {
    for (int j = 0; j < updates.size(); j++) {
      ConditionalLayout before = updates.get(j).layout();
      GibbsUpdate next = updates.get((j + 1) % updates.size());
      ConditionalLayout after = next.layout();
      for (int condition = 0; condition < after.conditionCount(); condition++) {
        for (int position = after.occurs(condition) ? after.blockSize() : 0;
            position < after.blockSize();
            position++) {
          if (before.allows(after.state(condition, position))) {
            return Optional.of(
                space.describe(after.state(condition, position), after.conditions())
                    + " for "
                    + after.name());
          }
        }
      }
    }
    return Optional.empty();
  }

  private String example(int node) {
    int j = phase(node);
    int slot =
        IntStream.range(0, slots(node)).filter(s -> target(node, s) >= 0).min().orElseThrow();
    return space.describe(updates.get(j).layout().state(node - starts[j], slot));
  }
}
