package dev.jointly.internal.symbolic.algebra;

import dev.jointly.internal.model.variable.Variables;
import dev.jointly.internal.symbolic.expression.Bounds;
import dev.jointly.internal.symbolic.expression.Interval;
import dev.jointly.variable.Range;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * One case of a proof by cases: a part of the variables' domains.
 *
 * @param box the coordinates of the variables that have been narrowed
 * @param signs for the keys of some atoms, the sign that they are taken to have unless they are 0
 */
record Region(Variables variables, Map<Integer, Interval> box, Map<String, Integer> signs) {
  static Region whole(Variables variables) {
    return new Region(variables, Map.of(), Map.of());
  }

  Interval of(int variable) {
    Interval narrowed = box.get(variable);
    return narrowed != null ? narrowed : Interval.of(variables.get(variable).domain());
  }

  /** 1 if an atom is never negative here, −1 if it is never positive, and otherwise 0. */
  int sign(Atom atom) {
    Interval bounds = Bounds.of(atom.expression(), this::of);
    return signs.getOrDefault(atom.key(), bounds.low() >= 0 ? 1 : bounds.high() <= 0 ? -1 : 0);
  }

  List<Region> bySign(Atom atom) {
    return Stream.of(1, -1)
        .map(sign -> {
          Map<String, Integer> more = new HashMap<>(signs);
          more.put(atom.key(), sign);
          return new Region(variables, box, more);
        })
        .toList();
  }

  /** The parts on each side of a coordinate, with the coordinate {@code alone} or on both. */
  List<Region> splitAt(int variable, double at, boolean alone) {
    Interval all = of(variable);
    boolean whole = !(variables.get(variable).domain() instanceof Range range) || range.whole();
    double below = alone ? Math.nextDown(at) : at;
    double above = alone ? Math.nextUp(at) : at;
    return Stream.of(
            new Interval(all.low(), whole ? Math.floor(below) : below),
            alone && (!whole || at == Math.rint(at)) ? Interval.of(at) : Interval.UNDEFINED,
            new Interval(whole ? Math.ceil(above) : above, all.high()))
        .filter(Interval::isDefined)
        .map(part -> {
          Map<Integer, Interval> narrower = new HashMap<>(box);
          narrower.put(variable, part);
          return new Region(variables, narrower, signs);
        })
        .toList();
  }
}
