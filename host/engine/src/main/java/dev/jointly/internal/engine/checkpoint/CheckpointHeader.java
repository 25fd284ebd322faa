package dev.jointly.internal.engine.checkpoint;

import dev.jointly.internal.engine.graph.FactorGraph;
import dev.jointly.internal.engine.plan.Goal;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/**
 * Which run a checkpoint belongs to.
 *
 * @param release the version of Jointly, or nothing if it is not packaged
 * @param backend the backend that the settings name
 * @param question what is asked, in the caller's words
 * @param inputs a digest of the caller's input files, or nothing
 * @param graph a digest of the graph of the run's first sum, or nothing before that sum
 * @param goal what that sum computes
 */
public record CheckpointHeader(
    String release,
    String backend,
    long maxBytes,
    String question,
    String inputs,
    String graph,
    String goal) {
  /** The header of a run in this release that has made no sum yet. */
  public static CheckpointHeader of(
      String backend, long maxBytes, String question, List<Path> inputs) {
    String release = CheckpointHeader.class.getPackage().getImplementationVersion();
    return new CheckpointHeader(
        Objects.requireNonNullElse(release, ""),
        backend,
        maxBytes,
        question,
        Digests.ofFiles(inputs),
        "",
        "");
  }

  CheckpointHeader startingWith(FactorGraph first, Goal asked) {
    return new CheckpointHeader(
        release, backend, maxBytes, question, inputs, Digests.of(first), Digests.words(asked));
  }

  /** How the run of a saved header differs from this one, as far as this one is known. */
  Optional<String> difference(CheckpointHeader saved) {
    if (!question.equals(saved.question)) {
      return Optional.of(
          saved.question.isEmpty()
              ? "another question, which was asked from Java"
              : "another question (" + saved.question + ")");
    }
    if (!backend.equals(saved.backend)) {
      return Optional.of("another backend (--backend " + saved.backend + ")");
    }
    if (maxBytes != saved.maxBytes) {
      return Optional.of("another memory cap (--max-memory " + size(saved.maxBytes) + ")");
    }
    // Another release may come to other sums from the same input, as when a fit starts elsewhere.
    boolean sameInput =
        !release.equals(saved.release) && !inputs.isEmpty() && inputs.equals(saved.inputs);
    if (graph.isEmpty() || sameInput) {
      return Optional.empty();
    }
    if (!graph.equals(saved.graph)) {
      return Optional.of(
          "another model, or other data" + (question.isEmpty() ? " or given values" : ""));
    }
    return goal.equals(saved.goal)
        ? Optional.empty()
        : Optional.of("another question (" + saved.goal + ")");
  }

  /** A size in a form that gives exactly the same cap again. */
  private static String size(long bytes) {
    int unit = Math.min(Long.numberOfTrailingZeros(bytes) / 10, 3);
    return (bytes >> (10 * unit)) + List.of("", "k", "m", "g").get(unit);
  }
}
