package dev.jointly;

import dev.jointly.error.BadInputException;
import dev.jointly.internal.io.GraphFile;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * Which network is fitted. Immutable. The fit maximises its log-likelihood less ridge·Σθ²/2 and
 * lasso·Σ|θ|, over the edges' coefficients θ with each column scaled to run from 0 to 1.
 *
 * @param graph the edges, as pairs of column names; every pair of columns if it is absent
 */
public record NetworkOptions(Optional<List<List<String>>> graph, double ridge, double lasso) {
  /** Checks the penalties, and takes a copy. */
  public NetworkOptions {
    if (Math.min(ridge, lasso) < 0 || !Double.isFinite(ridge + lasso)) {
      throw new BadInputException("a penalty must be a finite number, and 0 or more");
    }
    graph = graph.map(edges -> edges.stream().map(List::copyOf).toList());
  }

  /** Every pair, and no penalty. */
  public static NetworkOptions defaults() {
    return new NetworkOptions(Optional.empty(), 0, 0);
  }

  /** These options with only these edges. */
  public NetworkOptions withGraph(List<List<String>> edges) {
    return new NetworkOptions(Optional.of(edges), ridge, lasso);
  }

  /** These options with the edges of an edge list, adjacency matrix or GAL file for some data. */
  public NetworkOptions withGraph(Path file, Data data) {
    return withGraph(GraphFile.read(file, data.names()));
  }

  /** These options with a ridge penalty. */
  public NetworkOptions withRidge(double weight) {
    return new NetworkOptions(graph, weight, lasso);
  }

  /** These options with a lasso penalty. */
  public NetworkOptions withLasso(double weight) {
    return new NetworkOptions(graph, ridge, weight);
  }
}
