package dev.jointly.verification.plans;

import dev.jointly.internal.engine.plan.Program;
import dev.jointly.internal.engine.plan.Step;
import dev.jointly.internal.engine.schedule.Plan;
import java.util.Arrays;
import java.util.Collections;
import java.util.EnumSet;
import java.util.IdentityHashMap;
import java.util.Set;

/** A way through the engine. Tests name those they are for, lest the planner drift off them. */
enum Route {
  ELIMINATION,
  THREE_GROUPS,
  EVEN_ODD,
  /** A three-group product builds its cross tables once for all slices. */
  KEPT_TABLES,
  SWEEP,
  MIRRORED_SWEEP,
  /** A sweep goes site by site, on the transfer kernel. */
  TRANSFER,
  /** Some variable is sliced though it is not kept. */
  SLICES,
  /** A kept variable is sliced. */
  KEPT_SLICES,
  CHECKPOINTS,
  /** Variables are eliminated into the tables of a three-group product. */
  PEELED_CORE,
  PIECES,
  /** A run gave up, and started again with more care. */
  FALLBACK,
  IMPOSSIBLE;

  /** The routes that show in a plan before it runs. */
  static Set<Route> of(Plan plan) {
    Set<Route> routes = EnumSet.noneOf(Route.class);
    for (int p = 0; p < plan.programs().size(); p++) {
      Program program = plan.programs().get(p);
      routes.add(valueOf(program.method().name()));
      if (p > 0) {
        routes.add(PIECES);
      }
      for (int variable : program.sliced()) {
        routes.add(plan.goals().get(p).kept().contains(variable) ? KEPT_SLICES : SLICES);
      }
      int[] levels = plan.reduction().pieces().get(p).graph().levels();
      double states = Arrays.stream(levels).asDoubleStream().reduce(1, (a, b) -> a * b);
      Set<Object> computed = Collections.newSetFromMap(new IdentityHashMap<>());
      for (Step step : program.steps()) {
        switch (step) {
          case Step.Truncate s when s.terms() * program.slices() < states ->
              routes.add(PEELED_CORE);
          case Step.ScaledProduct _ -> routes.add(KEPT_TABLES);
          case Step.Load s when s.factors().length > 0 && !computed.add(s.factors()) ->
              routes.add(CHECKPOINTS);
          case Step.Advance s when !s.backward() && !computed.add(s.column()) ->
              routes.add(CHECKPOINTS);
          case Step.Transfer s -> {
            routes.add(TRANSFER);
            if (!s.backward() && !computed.add(s.updates())) {
              routes.add(CHECKPOINTS);
            }
          }
          default -> {}
        }
      }
    }
    return routes;
  }
}
