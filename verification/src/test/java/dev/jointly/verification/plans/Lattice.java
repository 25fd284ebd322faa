package dev.jointly.verification.plans;

import java.util.function.IntPredicate;

/** A grid of sites, numbered down the columns so that its band is one column. */
record Lattice(int rows, int columns) {
  /** Adds the table of two neighbours. */
  interface Edge {
    void add(Graphs graph, int a, int b);
  }

  int sites() {
    return rows * columns;
  }

  /** The sites with free boundaries. */
  Graphs join(Edge vertical, Edge horizontal) {
    return join(_ -> true, vertical, horizontal);
  }

  /** As {@link #join(Edge, Edge)}, with the sites outside a mask left on their own. */
  Graphs join(IntPredicate inside, Edge vertical, Edge horizontal) {
    return join(Graphs.binary(sites()), inside, vertical, horizontal);
  }

  /** The same, on variables with any numbers of levels. */
  Graphs join(Graphs graph, IntPredicate inside, Edge vertical, Edge horizontal) {
    for (int v = 0; v < sites(); v++) {
      if (v % rows > 0 && inside.test(v) && inside.test(v - 1)) {
        vertical.add(graph, v - 1, v);
      }
      if (v >= rows && inside.test(v) && inside.test(v - rows)) {
        horizontal.add(graph, v - rows, v);
      }
    }
    return graph;
  }

  /** Joins the top of each column to its bottom. */
  void wrapColumns(Graphs graph, Edge edge) {
    for (int v = 0; v < sites(); v += rows) {
      edge.add(graph, v + rows - 1, v);
    }
  }

  /** Joins the ends of each row, after which the graph is no longer banded. */
  void wrapRows(Graphs graph, Edge edge) {
    for (int v = 0; v < rows; v++) {
      edge.add(graph, sites() - rows + v, v);
    }
  }

  /** Gives every site the same field. */
  Graphs field(Graphs graph, double log) {
    for (int v = 0; v < sites(); v++) {
      graph.field(v, log);
    }
    return graph;
  }
}
