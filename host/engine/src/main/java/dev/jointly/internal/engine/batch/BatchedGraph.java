package dev.jointly.internal.engine.batch;

import dev.jointly.internal.engine.plan.EliminationTree;
import dev.jointly.internal.engine.schedule.CompiledGraph;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A compiled graph with its programs for a batch axis, each planned when first needed. */
final class BatchedGraph {
  /** Past so many terms one member fills the lanes by itself, and eight would leave the caches. */
  private static final double MAX_TERMS = 1 << 21;

  final CompiledGraph graph;

  /** The log values before this index are the same for all members. */
  final int firstOwn;

  private final Map<Integer, BatchProgram> programs = new HashMap<>();
  private boolean planned;
  private @Nullable EliminationTree tree;

  BatchedGraph(CompiledGraph graph, int firstOwn) {
    this.graph = graph;
    this.firstOwn = firstOwn;
  }

  int entries() {
    return graph.structure().entries();
  }

  /** The program for the marginals from an entry on, unless the graph is too large for one. */
  synchronized Optional<BatchProgram> program(int firstWanted) {
    if (!planned) {
      tree = EliminationTree.of(graph.structure(), MAX_TERMS).orElse(null);
      planned = true;
    }
    return Optional.ofNullable(tree)
        .map(own ->
            programs.computeIfAbsent(
                firstWanted, _ -> new BatchProgram(graph.structure(), own, firstOwn, firstWanted)));
  }
}
