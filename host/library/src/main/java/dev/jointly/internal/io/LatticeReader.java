package dev.jointly.internal.io;

import dev.jointly.internal.files.Places;
import dev.jointly.internal.model.AutoLogisticBuilder;
import dev.jointly.internal.model.Specification;
import dev.jointly.internal.text.Numbers;
import dev.jointly.internal.text.Words;
import dev.jointly.model.Boundary;
import dev.jointly.model.LatticeBuilder;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.function.DoubleConsumer;
import java.util.function.Function;

/** Reads the {@code lattice} form of a model file. */
record LatticeReader(int rows, int cols) {
  private static final List<String> KEYS =
      List.of("family", "levels", "rows", "cols", "alpha", "beta1", "beta2", "boundary", "mask");
  private static final List<String> BOUNDARIES = List.of("zero", "one", "cylinder", "torus");

  static Specification read(Node.Mapping form) {
    form.allow(KEYS);
    String family =
        form.get("family").choice("lattice family", List.of("bernoulli", "categorical"));
    LatticeReader reader = new LatticeReader(size(form, "rows"), size(form, "cols"));
    LatticeBuilder<Specification> builder =
        new AutoLogisticBuilder<>(reader.rows, reader.cols, Function.identity());
    if (family.equals("categorical")) {
      builder.categorical(alphaByLevel(form));
    } else if (form.has("levels")) {
      throw form.get("levels")
          .bad("levels is for the family categorical; a bernoulli site is 0 or 1");
    } else {
      reader.coefficient(form, "alpha", builder::alpha, builder::alpha);
    }
    reader.coefficient(form, "beta1", builder::beta1, builder::beta1);
    reader.coefficient(form, "beta2", builder::beta2, builder::beta2);
    form.find("boundary").ifPresent(node -> builder.boundary(boundary(node)));
    form.find("mask").ifPresent(node -> builder.mask(reader.mask(node)));
    return builder.build();
  }

  private static double[] alphaByLevel(Node.Mapping form) {
    Node count = form.get("levels");
    int levels =
        Places.within(
            count.place(),
            () -> Numbers.whole(count.text(), "levels", 2, LatticeBuilder.MAX_LEVELS));
    Node alpha = form.get("alpha");
    if (!(alpha instanceof Node.Sequence list)
        || list.items().size() != levels
        || !list.items().stream().allMatch(Node.Scalar.class::isInstance)) {
      throw alpha.bad("alpha must be a list of %s numbers, one for each level".formatted(levels));
    }
    return list.items().stream().mapToDouble(Node::number).toArray();
  }

  private static int size(Node.Mapping form, String key) {
    Node node = form.get(key);
    return Places.within(
        node.place(), () -> Numbers.whole(node.text(), key, 1, LatticeBuilder.MAX_SITES));
  }

  private static Boundary boundary(Node node) {
    if (!BOUNDARIES.contains(node.text())) {
      throw Places.at(node.place(), Words.unknown("boundary", node.text(), BOUNDARIES));
    }
    return Boundary.valueOf(node.text().toUpperCase(Locale.ROOT));
  }

  private void coefficient(
      Node.Mapping form, String key, DoubleConsumer shared, Consumer<double[][]> bySite) {
    Node node = form.get(key);
    if (node instanceof Node.Scalar) {
      shared.accept(node.number());
    } else {
      bySite.accept(grid(Matrix.read(node), key));
    }
  }

  private double[][] grid(Matrix matrix, String key) {
    if (matrix.rows().size() != rows || matrix.width() != cols) {
      boolean transposed = matrix.rows().size() == cols && matrix.width() == rows;
      throw Places.bad(
          matrix.place(),
          "%s is %s, but the lattice is %s x %s%s"
              .formatted(
                  key,
                  matrix.describeShape(),
                  rows,
                  cols,
                  transposed ? "; it looks transposed" : ""));
    }
    return matrix.dense();
  }

  private boolean[][] mask(Node node) {
    Matrix matrix = Matrix.read(node);
    double[][] values = grid(matrix, "the mask");
    boolean[][] inside = new boolean[rows][cols];
    for (int i = 0; i < rows; i++) {
      for (int j = 0; j < cols; j++) {
        if (values[i][j] != 0 && values[i][j] != 1) {
          String found = Double.isNaN(values[i][j]) ? "missing" : Words.number(values[i][j]);
          throw Places.bad(
              matrix.place(),
              "the mask is %s at row %s, column %s; use 1 for a site and 0 for none"
                  .formatted(found, i + 1, j + 1));
        }
        inside[i][j] = values[i][j] == 1;
      }
    }
    return inside;
  }
}
