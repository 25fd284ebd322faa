package dev.jointly.internal.engine.plan;

import dev.jointly.kernels.Workspace;
import java.util.List;

/** Turns a forest into a program. */
final class ProgramCompiler {
  private static final int MAX_CHECKPOINT_LEVELS = 4;

  /** Past this much memory, a table is as quickly made again as stored. */
  private static final double FREELY_HELD_BYTES = 0x1p28;

  /** A sweep that draws holds enough tables to need no more than about so many steps. */
  private static final int MAX_SWEPT_COLUMNS = 200_000;

  private ProgramCompiler() {}

  /** The program with the fewest levels of checkpoints that fits, or else the smallest. */
  static Program of(Structure structure, ContractionForest forest, Goal goal, long maxBytes) {
    if (goal.draws() && isSweptByColumns(forest)) {
      return drawingSweep(structure, forest, goal, maxBytes);
    }
    Program best = write(structure, forest, goal, 0);
    for (int levels = 1;
        goal.hasBackwardPass() && best.bytes() > maxBytes && levels <= MAX_CHECKPOINT_LEVELS;
        levels++) {
      Program next = write(structure, forest, goal, levels);
      if (next.bytes() >= best.bytes()) {
        break;
      }
      best = next;
    }
    return best;
  }

  private static boolean isSweptByColumns(ContractionForest forest) {
    Node[] children = forest.roots().getFirst().children;
    return children.length == 2 && children[1].operation instanceof Node.Advance;
  }

  /** Holds enough tables to make each again only once, or else as many as fit. */
  private static Program drawingSweep(
      Structure structure, ContractionForest forest, Goal goal, long maxBytes) {
    Node last = forest.roots().getFirst().children[1];
    int length = 1;
    for (Node node = last; node.operation instanceof Node.Advance; node = node.children[0]) {
      length++;
    }
    double bytes = Double.BYTES * structure.states(last.scope);
    int held = (int) Math.max(Math.sqrt(2.0 * length), Math.min(FREELY_HELD_BYTES / bytes, 1000));
    held = (int) Math.clamp((double) (maxBytes - Workspace.SCRATCH_BYTES) / bytes - 2, 0, held);
    while (held + 1 < length
        && BinomialCheckpoints.reach(held, MAX_SWEPT_COLUMNS / length + 2) < length) {
      held++;
    }
    Program program = write(structure, forest, goal, held);
    for (int tries = 0; tries < 2 && program.bytes() > maxBytes && held > 0; tries++) {
      held--;
      if (BinomialCheckpoints.reach(held, MAX_SWEPT_COLUMNS / length + 2) >= length) {
        program = write(structure, forest, goal, held);
      }
    }
    return program;
  }

  /**
   * For a sweep that draws, {@code checkpoints} counts the tables that are held, and not levels.
   */
  private static Program write(
      Structure structure, ContractionForest forest, Goal goal, int checkpoints) {
    ProgramBuilder builder = new ProgramBuilder(structure);
    ForwardPass forward = new ForwardPass(forest.roots(), builder, goal.hasBackwardPass());
    int computed = 0;
    for (Node root : forest.roots()) {
      forward.compute(computed, forward.index(root) + 1);
      computed = forward.index(root) + 1;
      boolean truncated =
          root.operation instanceof Node.TripleProduct
              || root.operation instanceof Node.ScaledProduct;
      builder.add(new Step.Result(forward.table(root), root.scope, truncated));
    }
    if (goal.marginals()) {
      VariableMarginalPass backward = new VariableMarginalPass(structure, builder, forward);
      new ReverseTraversal(structure, forward, backward::back).reverse(0, computed, checkpoints);
    } else if (goal.factors()) {
      FactorMarginalPass backward = new FactorMarginalPass(structure, builder, forward);
      new ReverseTraversal(structure, forward, backward::back).reverse(0, computed, checkpoints);
    } else if (goal.draws()) {
      builder.add(new Step.AssignDraws());
      SamplingPass sampling = new SamplingPass(structure, builder, forward);
      if (isSweptByColumns(forest)) {
        sampling.backAlongSweep(forest.roots().getFirst(), checkpoints);
      } else {
        new ReverseTraversal(structure, forward, sampling::back).reverse(0, computed, checkpoints);
      }
    }

    List<Step> steps = List.copyOf(builder.steps);
    long[] sizes = builder.sizes();
    MemoryLayout layout = new MemoryLayout(steps, sizes);
    Work work = Work.NONE;
    Work once = Work.NONE;
    double[] progress = new double[steps.size()];
    for (int i = 0; i < progress.length; i++) {
      Step step = steps.get(i);
      work = work.plus(Work.of(step, step.out() == Step.NONE ? 0 : sizes[step.out()]));
      progress[i] = work.cost();
      once = step instanceof Step.ScaledProduct product ? product.layout().setUp() : once;
    }
    for (int i = 0; i < progress.length; i++) {
      progress[i] /= progress[progress.length - 1];
    }
    double slices = structure.states(forest.sliced());
    return new Program(
        forest.method(),
        forest.order(),
        steps,
        sizes,
        layout.starts,
        layout.entries,
        forest.sliced(),
        slices,
        forest.mirrorImages(),
        goal.factors() ? GradientLayout.of(structure, forest.images()) : GradientLayout.EMPTY,
        progress,
        work.times(slices).plus(once));
  }
}
