package dev.jointly.formats;

import dev.jointly.model.NetworkBuilder;
import dev.jointly.model.Specification;
import dev.jointly.text.Words;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Reads the {@code network} form of a model file. */
final class NetworkReader {
  private static final List<String> KEYS =
      List.of("family", "intercepts", "coefficients", "names", "graph", "beta", "variances");

  private final Node.Mapping form;

  /** The variables' names, once a key or a file has supplied them. */
  private List<String> names;

  private NetworkReader(Node.Mapping form) {
    this.form = form;
    names = form.find("names").map(Node::names).orElse(List.of());
  }

  static Specification read(Node.Mapping form) {
    form.allow(KEYS);
    String family = form.get("family").choice("family", List.of("bernoulli", "poisson", "normal"));
    if (form.has("variances") && !family.equals("normal")) {
      throw form.get("variances").bad("a " + family + " network has no variances");
    }
    NetworkReader reader = new NetworkReader(form);
    return form.oneOf("coefficients", "graph").equals("graph")
        ? reader.fromGraph()
        : reader.fromMatrix();
  }

  private Specification fromMatrix() {
    if (form.has("beta")) {
      throw form.get("beta").bad("'beta' goes with 'graph', not with 'coefficients'");
    }
    Matrix matrix = Matrix.read(form.get("coefficients"));
    int size = matrix.rows().size();
    if (matrix.width() != size) {
      throw Places.bad(
          matrix.place(), "the coefficients must be square, but are " + matrix.describeShape());
    }
    requireNameCount(size);
    int[] columns = align(matrix.columnNames(), size, matrix.place());
    // Rows without names of their own are in the order of the columns.
    int[] rows =
        matrix.rowNames().equals(matrix.columnNames()) || isUnlabelled(matrix.rowNames())
            ? columns
            : align(matrix.rowNames(), size, matrix.place());
    int[] predictors = matrix.columnNames().isEmpty() ? rows : columns;
    NetworkBuilder<Specification> builder = builder(size);
    return Places.within(
        matrix.place(),
        () -> {
          for (int j = 0; j < size; j++) {
            Matrix.Row row = matrix.rows().get(j);
            for (int k = 0; k < row.columns().length; k++) {
              builder.slope(rows[j], predictors[row.columns()[k]], row.values()[k]);
            }
          }
          return builder.build();
        });
  }

  private Specification fromGraph() {
    Node.Mapping graph = form.get("graph").mapping();
    GalFile file = GalFile.read(graph.file("style"));
    int[][] neighbours = file.neighbours();
    String style = graph.get("style").choice("style", List.of("binary", "row"));
    double beta = form.get("beta").number();
    requireNameCount(neighbours.length);
    NetworkBuilder<Specification> builder = builder(neighbours.length);
    int[] places =
        file.isNamed(names)
            ? align(file.regions(), neighbours.length, graph.place())
            : IntStream.range(0, neighbours.length).toArray();
    for (int j = 0; j < neighbours.length; j++) {
      for (int k : neighbours[j]) {
        builder.slope(
            places[j], places[k], style.equals("row") ? beta / neighbours[j].length : beta);
      }
    }
    return builder.build();
  }

  private void requireNameCount(int size) {
    if (form.has("names") && names.size() != size) {
      throw form.get("names")
          .bad(Words.count(names.size(), "name") + " for " + Words.count(size, "variable"));
    }
  }

  private NetworkBuilder<Specification> builder(int size) {
    String family = form.get("family").text();
    Vector intercepts = vector("intercept", size);
    Optional<Vector> variances =
        family.equals("normal") ? Optional.of(vector("variance", size)) : Optional.empty();
    NetworkBuilder<Specification> builder =
        Places.within(
            intercepts.source, () -> new NetworkBuilder<>(intercepts.values, Function.identity()));
    if (!names.isEmpty()) {
      Places.within(form.find("names").orElse(form).place(), () -> builder.names(names));
    }
    return variances
        .map(each -> Places.within(each.source, () -> builder.normal(each.values)))
        .orElseGet(() -> family.equals("poisson") ? builder.poisson() : builder);
  }

  private record Vector(double[] values, Object source) {}

  /** A number for each variable, under the noun's plural. */
  private Vector vector(String noun, int size) {
    Node node = form.get(noun + "s");
    double[] each = new double[size];
    if (node instanceof Node.Scalar) {
      Arrays.fill(each, node.number());
      return new Vector(each, node.place());
    }
    Matrix vector = Matrix.read(node);
    boolean isColumn = vector.width() == 1 && vector.rows().size() == size;
    if (!isColumn && (vector.rows().size() != 1 || vector.width() != size)) {
      throw Places.bad(
          vector.place(),
          "expected %s, but found %s".formatted(Words.count(size, noun), vector.describeShape()));
    }
    int[] places = align(isColumn ? vector.rowNames() : vector.columnNames(), size, vector.place());
    double[][] values = vector.dense();
    for (int i = 0; i < size; i++) {
      each[places[i]] = isColumn ? values[i][0] : values[0][i];
    }
    return new Vector(each, vector.place());
  }

  private boolean isUnlabelled(List<String> labels) {
    return Cells.areCounters(labels) && !new HashSet<>(names).equals(new HashSet<>(labels));
  }

  /**
   * The variable that each row or column belongs to. Labels that are the variables' names match by
   * name. Counters, and labels that {@code names} replaces entirely, match by position.
   */
  private int[] align(List<String> labels, int size, Object place) {
    int[] positions = IntStream.range(0, size).toArray();
    if (labels.isEmpty() || isUnlabelled(labels)) {
      return positions;
    }
    Set<String> seen = new HashSet<>();
    for (String label : labels) {
      if (!seen.add(label)) {
        throw Places.bad(place, "the name " + Words.quote(label) + " is used twice");
      }
    }
    if (names.isEmpty()) {
      names = labels;
    }
    if (form.has("names") && Collections.disjoint(new HashSet<>(names), labels)) {
      return positions;
    }
    Map<String, Integer> known = new HashMap<>();
    names.forEach(name -> known.put(name, known.size()));
    for (int i = 0; i < size; i++) {
      Integer index = known.get(labels.get(i));
      if (index == null) {
        throw Places.at(place, Words.unknown("variable", labels.get(i), names));
      }
      positions[i] = index;
    }
    return positions;
  }
}
