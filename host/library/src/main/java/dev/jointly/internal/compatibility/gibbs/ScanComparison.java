package dev.jointly.internal.compatibility.gibbs;

import dev.jointly.error.NoAnswerException;
import dev.jointly.error.NoJointException;
import dev.jointly.gibbs.Settled;
import dev.jointly.gibbs.Settled.Others;
import dev.jointly.internal.model.Specification;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The stationary distribution of one systematic scan, and its distance from those of others. */
public final class ScanComparison {
  private static final int MAX_UPDATES_PERMUTED = 6;
  private static final long MAX_WORK_ON_OTHERS = 1L << 28;

  private ScanComparison() {}

  /** Solves the sweep that updates the listed variables first, and the rest in model order. */
  public static Settled of(Specification model, List<String> order, Map<String, String> given) {
    ScanOrder scan = ScanOrder.of(model, order, given);
    TransitionGraph.RecurrentClass recurrence =
        TransitionGraph.recurrentClass(scan.space(), scan.updates());
    SweepChain chain = new SweepChain(scan.updates(), recurrence.conditions());
    StationaryDistribution stationary = StationaryDistribution.of(chain);
    double[] probabilities = chain.atEndOfSweep(stationary.masses());
    return new Settled(
        Arrays.stream(scan.free()).mapToObj(model.variables()::get).toList(),
        probabilities,
        names(scan, scan.updates()),
        stationary.error(),
        recurrence.period(),
        recurrence.stall(),
        others(scan, probabilities, chain.work()));
  }

  /** An order's rotations are the stages of its own sweep, so each cycle is solved only once. */
  private static Others others(ScanOrder scan, double[] stationary, long cost) {
    List<GibbsUpdate> own = scan.updates();
    List<List<GibbsUpdate>> cycles =
        own.size() <= MAX_UPDATES_PERMUTED ? cycles(own) : List.<List<GibbsUpdate>>of();
    boolean all =
        own.size() <= 3 || (!cycles.isEmpty() && cost * cycles.size() <= MAX_WORK_ON_OTHERS);
    Others others = new Others(0, 0, all, 0, List.of());
    for (List<GibbsUpdate> cycle : all ? cycles : List.of(own, own.reversed())) {
      Optional<double[]> solved =
          cycle.equals(own) ? Optional.of(stationary.clone()) : solve(scan, cycle);
      if (solved.isEmpty()) {
        others =
            new Others(
                others.compared(),
                others.unsettled() + own.size(),
                all,
                others.distance(),
                others.farthest());
        continue;
      }
      List<GibbsUpdate> turned = new ArrayList<>(cycle);
      for (GibbsUpdate first : cycle) {
        if (!turned.equals(own)) {
          others =
              with(
                  others,
                  StationaryDistribution.totalVariation(stationary, solved.get()),
                  names(scan, turned));
        }
        first.apply(solved.get());
        Collections.rotate(turned, -1);
      }
    }
    return others;
  }

  private static Others with(Others others, double distance, List<List<String>> order) {
    boolean farther = others.compared() == 0 || distance > others.distance();
    return new Others(
        others.compared() + 1,
        others.unsettled(),
        others.all(),
        farther ? distance : others.distance(),
        farther ? order : others.farthest());
  }

  private static Optional<double[]> solve(ScanOrder scan, List<GibbsUpdate> updates) {
    try {
      SweepChain chain =
          new SweepChain(
              updates, TransitionGraph.recurrentClass(scan.space(), updates).conditions());
      return Optional.of(chain.atEndOfSweep(StationaryDistribution.of(chain).masses()));
    } catch (NoAnswerException | NoJointException unsettled) {
      return Optional.empty();
    }
  }

  /** Every order that starts with the first update. */
  private static List<List<GibbsUpdate>> cycles(List<GibbsUpdate> updates) {
    if (updates.size() == 1) {
      return List.of(updates);
    }
    List<List<GibbsUpdate>> cycles = new ArrayList<>();
    for (List<GibbsUpdate> shorter : cycles(updates.subList(0, updates.size() - 1))) {
      for (int place = shorter.size(); place > 0; place--) {
        cycles.add(new ArrayList<>(shorter));
        cycles.getLast().add(place, updates.getLast());
      }
    }
    return cycles;
  }

  private static List<List<String>> names(ScanOrder scan, List<GibbsUpdate> updates) {
    return updates.stream()
        .map(u -> List.copyOf(scan.space().variables().names(u.layout().conditional().block())))
        .toList();
  }
}
